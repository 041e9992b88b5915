# A year at Fernway, an invented company that delivers groceries by cargo bike.
# Each step is a call to the ledger, made by a member or, with `agent`, by their agent.
org: fernway
members:
  maya: {role: admin, teams: [platform]}
  tomas: {teams: [payments]}
  priya: {teams: [platform, payments]}
question: How should we retry a failed card payment?
askers: [maya, tomas]
steps:
  - {by: maya, create_entity: {type: insight, key: no-card-data, title: Card numbers never touch our servers, body: "Anything that stores or logs one puts us in scope for a full audit."}}
  - {by: maya, create_entity: {type: insight, key: one-database, title: One database engine in production, body: "Four people carry the pager. Each further engine is another thing to know at night."}}
  - {by: maya, create_entity: {type: finding, key: lost-events, title: "Redis lost 214 order events in the February failover"}}
  - {by: priya, create_entity: {type: finding, key: nats-load, title: "JetStream replayed a day of orders in 40 seconds on one small node"}}
  - {by: priya, create_entity: {type: finding, key: kafka-trial, title: "The Kafka trial took nine days to set up, and paged us twice"}}
  - {by: tomas, create_entity: {type: finding, key: double-charge, scope: "team:payments", title: "31 customers were charged twice when a timeout was retried"}}
  - {by: tomas, create_entity: {type: finding, key: declines, scope: "team:payments", title: "Six in ten soft declines succeed the next morning"}}
  - {by: priya, create_entity: {type: finding, key: dead-zones, title: "Riders lose signal for over a minute on one route in five"}}
  - {by: priya, create_entity: {type: hypothesis, key: slow-search, title: Product search is slow because PostgreSQL cannot rank text quickly}}

  - by: maya
    record:
      key: orders-database
      question: Which database holds orders?
      because: Orders, stock and delivery slots must change together, and all four of us can already run PostgreSQL.
      options:
        - {label: PostgreSQL, chosen: true, pros: [Transactions across orders and stock, We know it]}
        - {label: MongoDB, summary: Suits the catalogue's loose shape, cons: [Slot booking needs multi-row transactions]}
      evidence: [insight:one-database]
      decided_at: 2026-01-12
      confidence: high
      tags: [storage]
      paths: [orders/db/**]
  - by: maya
    record:
      key: queue-redis
      question: Which queue carries order events?
      because: Redis is already there for sessions, and a list is enough for one consumer.
      chosen: Redis lists
      rejected: [RabbitMQ]
      decided_at: 2026-01-20
      tags: [messaging]
  - by: priya
    record:
      key: money
      question: How do we store amounts of money?
      because: Floats rounded a basket total a cent away from its receipt. Whole cents with a currency code cannot.
      chosen: Integer cents
      rejected: [Floating point, Decimal columns]
      decided_at: 2026-02-03
      confidence: high
      tags: [payments, storage]
      paths: [billing/**, orders/pricing.py]
  - by: maya
    record:
      key: queue-nats
      question: Which queue carries order events, now that we need to replay them?
      because: After losing events in a failover we need durable replay, and nobody here can run Kafka.
      options:
        - {label: NATS JetStream, summary: One binary with durable streams, chosen: true, pros: [Replay from any point], cons: [Fewer connectors], evidence: [finding:nats-load]}
        - {label: Kafka, summary: The usual choice, pros: [Every tool speaks it], cons: [Too much to operate], evidence: [finding:kafka-trial]}
        - {label: Keep Redis, cons: [Acknowledged events can vanish], evidence: [finding:lost-events]}
      evidence: [https://example.com/fernway/postmortems/february-failover]
      supersedes: [decision:queue-redis]
      decided_at: 2026-03-02
      confidence: high
      tags: [messaging]
      paths: [orders/events/**]
  - by: maya
    record:
      key: retries
      question: How do services retry a failed call?
      because: Retrying at once turned a brief slowdown into an outage. Backing off with jitter spreads the load, and an idempotency key makes a repeat harmless.
      chosen: Exponential backoff with jitter, five tries, always with an idempotency key
      rejected: [Retry at once, Never retry]
      decided_at: 2026-03-24
      tags: [reliability]
      paths: [shared/http/**]
  - by: tomas
    record:
      key: card-retries
      scope: team:payments
      question: When do we retry a failed card payment?
      because: A timeout may hide a charge that went through, so we ask the provider before trying again. Soft declines mostly clear overnight; hard declines never do.
      options:
        - {label: "Check the charge first; retry soft declines once, next morning", chosen: true, evidence: [finding:double-charge, finding:declines]}
        - {label: Use the general retry policy, cons: [Five tries in a minute trips the bank's fraud rules]}
      follows: [decision:retries]
      decided_at: 2026-04-15
      confidence: high
      tags: [payments, reliability]
      paths: [billing/charges/**]
  - by: tomas
    record:
      key: card-form
      question: Who collects a customer's card details?
      because: The provider's hosted fields keep card numbers off our servers, and cost us only some styling.
      chosen: The provider's hosted fields
      rejected: [Our own form]
      evidence: [insight:no-card-data]
      decided_at: 2026-04-28
      tags: [payments, security]
  - by: priya
    record:
      key: rider-offline
      question: What does the rider app do without a signal?
      because: A delivery must be confirmable in a basement. The app queues changes and sends them later with idempotency keys.
      chosen: Queue changes on the phone
      rejected: [Block until the signal returns]
      evidence: [finding:dead-zones]
      follows: [decision:retries]
      decided_at: 2026-05-19
      tags: [mobile, reliability]
  - by: priya
    record:
      key: search-engine
      category: exception
      question: May product search run on its own search engine?
      because: Search takes two seconds at the evening peak, and the summer campaign starts in three weeks.
      chosen: Run a separate search engine until the autumn
      rejected: [Tune PostgreSQL first]
      evidence: [hypothesis:slow-search]
      exception: {kind: temporary, reason: No time to investigate before the campaign, policy: insight:one-database, expires_at: 2026-10-31}
      inputs: {search: {p95_ms: 2100, requests_per_second: 85}, weeks_to_campaign: 3}
      policies:
        - {policy: one-database, triggered: true, condition: A second engine is proposed, action: Ask the platform team for an exception}
      conflicts:
        - {conflict: Keep operations simple or be ready for the campaign, resolution: Allow it with an end date, rationale: The index can be rebuilt from PostgreSQL at any time}
      approver: maya
      decided_at: 2026-06-09
      confidence: low
      tags: [search, storage]
  - by: maya
    record:
      key: microservices
      question: Should we split the backend into microservices?
      because: Deploys take four minutes and nobody waits on anybody. Splitting would add network failures to solve a problem that we do not have.
      chosen: Keep one deployable, with enforced module boundaries
      rejected: [A service for each team]
      decided_at: 2026-07-07
      tags: [architecture]
  - by: maya
    record:
      key: friday-freeze
      category: planning
      question: Do we deploy on Friday afternoons?
      because: Saturday morning is our busiest time, and a rollback takes half an hour.
      chosen: No deploys after Friday noon
      decided_at: 2026-07-21
      tags: [delivery]
  - {by: maya, deprecate: [decision:friday-freeze, Rollbacks now take under a minute.]}
  - by: maya
    record:
      key: provider-talks
      scope: private
      category: planning
      question: Do I raise our card payment fees with a second provider before the contract renews?
      because: A competing quote is the only lever that we have, and it costs an afternoon.
      chosen: Ask for two quotes in January
      decided_at: 2026-09-01
  - {by: maya, assess: [decision:queue-nats, good, "Replayed a bad deploy's orders in August without losing one."]}
  - {by: priya, assess: [decision:search-engine, mixed, "Fast, but its index drifted from the catalogue twice."]}

  - {by: priya, start_session: [Autumn clean-up]}
  - {by: priya, create_entity: {type: finding, key: missing-index, title: "With a trigram index, PostgreSQL answers product searches in 60 ms"}}
  - by: priya
    capture:
      - research
      - verdict
      - {hypothesis: hypothesis:slow-search, status: debunked, because: The query scanned every product for want of an index; ranking was never the cost., evidence: [finding:missing-index]}
  - {by: priya, create_entity: {type: task, key: FW-212, title: Move product search back into PostgreSQL}}
  - {by: priya, create_entity: {type: task, key: FW-213, title: Switch off the search engine}}
  - {by: priya, link: [task:FW-213, depends_on, task:FW-212]}
  - {by: tomas, create_entity: {type: task, key: FW-218, title: Send invoice events to the accountants through a queue}}
  - {by: priya, end_session: [Search was slow for want of an index. The separate engine can go once FW-212 is done.]}
  - by: maya
    agent: claude
    record:
      key: webhooks
      question: How do we retry webhooks that a shop fails to acknowledge?
      because: Shops' tills are off overnight, so five quick tries are too few. Keep the backoff and the idempotency key, and stretch them over a day.
      chosen: Exponential backoff over 24 hours
      rejected: [Drop after five tries]
      follows: [decision:retries, decision:queue-nats]
      paths: [shops/webhooks/**]
      tags: [reliability]
