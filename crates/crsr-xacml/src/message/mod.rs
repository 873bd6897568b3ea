//! Requests and responses as XML and JSON.
