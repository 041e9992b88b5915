# One search index for all nodes: docker compose -f compose.yaml -f compose.opensearch.yaml up
x-shared-index: &shared-index
  environment:
    DECISIS_SEARCH: opensearch
    DECISIS_OPENSEARCH_URL: http://opensearch:9200

services:
  opensearch: # it publishes no port, so only the other containers reach it
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms2g -Xmx2g
    restart: unless-stopped
    volumes: ["search:/usr/share/opensearch/data"]

  node-a: *shared-index
  node-b: *shared-index

volumes:
  search:
