-- A search must say: sendonce.order_key(order_number) = sendonce.order_key($1) AND order_number IS NOT NULL.
CREATE INDEX CONCURRENTLY notice_by_order ON sendonce.notice (sendonce.order_key(order_number)) WHERE order_number IS NOT NULL;
