-- Each process that sends asks every second for the messages that the gateway has just dropped for a
-- fault of our rate or our sender. They are rare, so the index costs other notices nothing.
CREATE INDEX CONCURRENTLY notice_dropped ON sendonce.notice (closed_at) WHERE state = 'undelivered' AND fault IN ('rate', 'sender');
