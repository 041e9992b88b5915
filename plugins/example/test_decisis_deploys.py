import hmac

from decisis.testing import EventContract, VocabularyContract, WebhookContract, ledger  # noqa: F401


class TestEvents(EventContract):
    plugin = "deploys"


class TestVocabulary(VocabularyContract):
    plugin = "deploys"


def test_rollbacks_of_one_service_share_a_subject(ledger):  # noqa: F811
    for version in ("1.0", "1.1", "1.1"):
        ledger.capture("deploys", "rollback", service="api", version=version, because="Slow.")
    assert len(ledger.decisions(subject="service:api").items) == 2


class TestWebhook(WebhookContract):
    plugin = "deploys"

    def request(self, name, secret):
        body = b'{"service": "api", "version": "1.0", "because": "Slow."}'
        return {"X-Signature": hmac.new(secret, body, "sha256").hexdigest()}, body
