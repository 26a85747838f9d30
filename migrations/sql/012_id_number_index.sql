-- Finds an order number inside the id of a notice that has no order field. The open notices are few enough
-- to read whole, and leaving them out keeps this index out of the order service's commits.
-- The short pending list keeps each flush of it brief.
CREATE INDEX CONCURRENTLY notice_by_id_number ON sendonce.notice USING gin (array_remove(regexp_split_to_array(id, '[^0-9]+'), ''))
    WITH (gin_pending_list_limit = 256) WHERE order_number IS NULL AND closed_at IS NOT NULL;
