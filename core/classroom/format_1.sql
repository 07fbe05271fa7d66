-- Format 1 of the file of classes. It has been released, so it never changes: later formats build on it.
CREATE TABLE IF NOT EXISTS classes (
    code TEXT PRIMARY KEY,
    secret TEXT NOT NULL UNIQUE,          -- of the teacher's link
    touched REAL NOT NULL,                -- when the teacher last acted
    stage INTEGER NOT NULL DEFAULT 0,     -- counts what every student must see at once
    activity INTEGER NOT NULL DEFAULT 0,  -- counts what the teacher watches
    sent INTEGER NOT NULL DEFAULT 0,      -- how often everyone has been sent somewhere
    lesson TEXT,
    question INTEGER
);
CREATE TABLE IF NOT EXISTS boards (       -- the latest, the challenges', and one for each table that was sent
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    code TEXT NOT NULL REFERENCES classes ON DELETE CASCADE,
    digests TEXT NOT NULL,                -- of the files that it gave away, in whole or in part
    file BLOB NOT NULL                    -- an experiment file
);
CREATE TABLE IF NOT EXISTS people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    code TEXT NOT NULL REFERENCES classes ON DELETE CASCADE,
    browser TEXT NOT NULL,                -- a digest of its cookie
    nickname TEXT,                        -- a teacher has none
    present INTEGER NOT NULL DEFAULT 1,
    followed INTEGER NOT NULL DEFAULT 0,
    UNIQUE (browser, code)
);
CREATE TABLE IF NOT EXISTS questions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    code TEXT NOT NULL REFERENCES classes ON DELETE CASCADE,
    lesson TEXT,
    text TEXT NOT NULL,
    choices TEXT NOT NULL,                -- a JSON list
    answer TEXT,
    revealed INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE IF NOT EXISTS guesses (
    question INTEGER NOT NULL REFERENCES questions ON DELETE CASCADE,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    choice TEXT NOT NULL,
    PRIMARY KEY (question, person)
);
CREATE TABLE IF NOT EXISTS challenges (
    id INTEGER PRIMARY KEY REFERENCES boards ON DELETE CASCADE,
    code TEXT NOT NULL REFERENCES classes ON DELETE CASCADE,
    title TEXT NOT NULL,
    metric TEXT NOT NULL,
    most INTEGER NOT NULL,                -- submissions for each student
    closed INTEGER NOT NULL DEFAULT 0,
    origin TEXT NOT NULL,                 -- the digest of the file that the hidden rows come from, if any
    public_rows INTEGER NOT NULL,
    private_rows INTEGER NOT NULL,
    hidden BLOB NOT NULL                  -- Parquet, with the public half first
);
CREATE TABLE IF NOT EXISTS submissions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    challenge INTEGER NOT NULL REFERENCES challenges ON DELETE CASCADE,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    fingerprint TEXT NOT NULL,
    link TEXT NOT NULL,                   -- the experiment, with its one model
    model TEXT NOT NULL,
    error TEXT,                           -- one that failed does not count
    threshold REAL,
    public REAL,                          -- with neither this nor an error, it waits to be scored
    private REAL,
    low REAL,
    high REAL,
    picture TEXT,
    UNIQUE (challenge, person, fingerprint)
);
