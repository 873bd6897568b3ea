//! Implementations of the container contract in `examples/container`, to run `crsr test` against.
//!
//! `container rpc [FAULT]` is a stack that speaks JSON-RPC. `container http` is a queue with an OpenAPI
//! description; it prints its URL, and serves until its input closes.

mod queue;
mod stack;

use std::io;

fn main() -> io::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.first().map(String::as_str) {
        Some("rpc") => stack::serve(arguments.get(1).map_or("", String::as_str), io::stdout()),
        Some("http") => {
            println!("{}", queue::start()?);
            io::copy(&mut io::stdin(), &mut io::sink()).map(drop)
        }
        _ => Err(io::Error::other("usage: container rpc [FAULT] | container http")),
    }
}
