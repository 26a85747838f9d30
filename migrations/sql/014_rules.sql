-- The settings that decide whether and when a text goes, as the replica that started last has them.
-- A command or a replica with other settings reads them here, so that it promises a customer nothing false.
CREATE TABLE sendonce.rules (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- Whether that replica works jobs. One that does not never overwrites one that does.
    working  boolean NOT NULL,
    settings jsonb   NOT NULL
);
