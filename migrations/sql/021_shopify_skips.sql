-- Shopify's signed webhooks that made no notice, counted by cause. It holds nothing personal.
CREATE TABLE sendonce.shopify_skip (
    brand      text        NOT NULL,
    cause      text        NOT NULL,
    count      bigint      NOT NULL,
    last_at    timestamptz NOT NULL,
    last_order text        NOT NULL,
    PRIMARY KEY (brand, cause)
);
