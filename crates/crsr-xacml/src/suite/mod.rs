//! Test suites: files, folders and tables of requests with their expected results.
