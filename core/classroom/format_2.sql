-- What format 2 adds to format 1. A new file and a stored one both get it from here, in one transaction.

CREATE TABLE format (                     -- the release of format 1 stamps any file as its own, but leaves this alone
    version INTEGER NOT NULL
);

-- Seats
CREATE TABLE seat_requests (              -- devices that ask for a student's seat
    browser TEXT PRIMARY KEY,             -- a digest of its cookie
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    number INTEGER NOT NULL               -- shown on the device, so that the teacher knows which one asks
);

-- Questions
ALTER TABLE questions ADD COLUMN asking INTEGER;  -- its place among the askings of its class; none while it is prepared
UPDATE questions SET asking = (SELECT count(*) FROM questions AS q WHERE q.code = questions.code AND q.id <= questions.id);

-- Lessons
CREATE TABLE lessons (                    -- those that a teacher has made for this class
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    code TEXT NOT NULL REFERENCES classes ON DELETE CASCADE,
    title TEXT NOT NULL,
    sent INTEGER NOT NULL DEFAULT 0,      -- until then, only the teacher sees it
    draft TEXT NOT NULL,                  -- the form's fields, as a JSON object
    digest TEXT NOT NULL,                 -- of the file
    file BLOB NOT NULL,                   -- an experiment file
    UNIQUE (code, title)
);

-- Being sent along
