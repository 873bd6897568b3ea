//! Containers as queues, over HTTP on loopback, as `openapi.yaml` describes them.

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

const CAPACITY: usize = 100;

#[derive(Default)]
struct Queues {
    queues: HashMap<String, VecDeque<String>>,
    made: usize,
}

impl Queues {
    fn answer(&mut self, method: &str, target: &str, body: &Value) -> Option<Value> {
        let (path, query) = target.split_once("?element=").unwrap_or((target, ""));
        let parts: Vec<&str> = path.strip_prefix("/api/queues")?.split('/').skip(1).collect();
        let Some((&id, rest)) = parts.split_first() else {
            self.made += 1;
            self.queues.insert(format!("q{}", self.made), VecDeque::new());
            return Some(json!({"id": format!("q{}", self.made)}));
        };
        let (queue, element) = (self.queues.get_mut(id)?, body["element"].as_str().map(str::to_owned));
        match (method, rest) {
            ("GET", ["full"]) => return Some((queue.len() >= CAPACITY).into()),
            ("GET", ["empty"]) => return Some(queue.is_empty().into()),
            ("GET", ["count"]) => return Some(json!({"count": queue.len()})),
            ("GET", ["elements", slot]) => return Some(queue.get(slot.parse().ok()?)?.as_str().into()),
            ("DELETE", ["head"]) => return queue.pop_front().map(Value::from),
            ("POST", ["elements"]) => queue.push_back(element?),
            ("PUT", ["elements", slot]) => {
                queue.insert(slot.parse().ok().filter(|slot| *slot <= queue.len())?, element?)
            }
            ("DELETE", ["elements"]) => {
                queue.retain(|held| *held != percent_decode_str(query).decode_utf8_lossy())
            }
            ("DELETE", []) => drop(self.queues.remove(id)),
            _ => return None,
        }
        Some(Value::Null)
    }

    fn exchange(&mut self, mut stream: TcpStream) -> io::Result<()> {
        let mut reader = BufReader::new(&stream);
        let head: Vec<_> =
            reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let length =
            head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
        let body = serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default();
        let (status, text) = match head.first().map_or(vec![], |line| line.split(' ').collect())[..] {
            ["GET", "/openapi.yaml", _] => ("200 OK", include_str!("openapi.yaml").to_owned()),
            [method, target, _] if let Some(result) = self.answer(method, target, &body) => match result {
                Value::Null => ("204 No Content", String::new()),
                result => (if method == "POST" { "201 Created" } else { "200 OK" }, result.to_string()),
            },
            _ => ("404 Not Found", String::new()),
        };
        let response =
            format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{text}", text.len());
        stream.write_all(response.as_bytes())
    }
}

/// Starts to serve on a thread, and gives the URL of the description.
pub fn start() -> io::Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let (url, mut queues) = (format!("http://{}/openapi.yaml", listener.local_addr()?), Queues::default());
    std::thread::spawn(move || listener.incoming().flatten().for_each(|stream| _ = queues.exchange(stream)));
    Ok(url)
}
