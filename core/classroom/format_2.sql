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

-- Lessons

-- Being sent along
