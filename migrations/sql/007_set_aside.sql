-- Messages in the gateway's log that an operator has told `sendonce audit` are no notice's.
CREATE TABLE sendonce.set_aside (
    message_id text        COLLATE "C" PRIMARY KEY,
    -- Whether the operator named this very message. One set aside in bulk is judged again if a notice comes to match it.
    by_name    boolean     NOT NULL,
    operator   text        NOT NULL,
    at         timestamptz NOT NULL DEFAULT now()
);
