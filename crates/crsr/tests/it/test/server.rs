//! A PDP on loopback, in a process of its own, whose path says how well it behaves.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use crsr_xacml::message::{Format, read_requests, write_response};
use crsr_xacml::model::Dialect;
use crsr_xacml::{Decision, Outcome, Pdp, Policy, Source};

use crate::sandbox::repository;

/// Set in the copy of the test program that is the server.
const SERVE: &str = "CRSR_TEST_SERVE";
const READY: &str = "listening on ";

pub struct Server {
    process: Child,
    address: String,
}

impl Server {
    pub fn start() -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["the_server_runs_in_a_process_of_its_own", "--nocapture"]).env(SERVE, "1");
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let address = lines.find_map(|line| Some(line.split_once(READY)?.1.to_owned())).unwrap();
        Self { process, address }
    }

    pub fn url(&self, behaviour: &str) -> String {
        format!("http://{}/{behaviour}", self.address)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Also the server's entry point.
#[test]
fn the_server_runs_in_a_process_of_its_own() {
    if std::env::var_os(SERVE).is_some() {
        return serve();
    }
    let mut server = Server::start();
    assert!(TcpStream::connect(&server.address).is_ok());
    drop(server.process.stdin.take());
    assert!(server.process.wait().unwrap().success());
}

/// Serves until its input closes, so it never outlives the tests.
fn serve() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    println!("{READY}{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        listener.incoming().flatten().for_each(|stream| _ = thread::spawn(|| answer(stream)))
    });
    io::stdin().read_to_end(&mut Vec::new()).unwrap();
}

fn answer(mut stream: TcpStream) -> io::Result<()> {
    let mut reader = BufReader::new(&stream);
    let head: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| {
        head.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or_default()
    };
    let mut body = vec![0; header("content-length").parse().unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let Some(behaviour) = head.first().and_then(|line| line.split(' ').nth(1)) else { return Ok(()) };

    let policy = Policy::from_file(repository("examples/bank/bank.xml")).unwrap();
    let outcome =
        Pdp::new(&policy).decide(&read_requests(&Source::decode("body", &body).unwrap()).unwrap()[0]);
    let format = if body.starts_with(b"{") { Format::Json } else { Format::Xml(Dialect::V3) };
    let ok = |outcomes: &[Outcome]| ("200 OK", write_response(outcomes, format));
    let (status, text) = match behaviour {
        "/right" if header("content-type") == format!("application/xacml+{}", format.extension()) => {
            ok(&[outcome])
        }
        "/plain"
            if header("content-type") == "application/json"
                && header("authorization") == "Basic bWU6aHVudGVyMg==" =>
        {
            ok(&[outcome])
        }
        "/wrong" => ok(&[Outcome { decision: Decision::Permit, ..Outcome::default() }]),
        "/forgetful" => ok(&[Outcome { directives: Vec::new(), ..outcome }]),
        "/twice" => ok(&[outcome.clone(), outcome]),
        "/garbage" => ("200 OK", "<html>Permit</html>".to_owned()),
        "/empty" => ("200 OK", String::new()),
        "/broken" => ("500 Internal Server Error", ok(&[outcome]).1),
        "/moved" => ("307 Temporary Redirect\r\nLocation: /right", String::new()),
        "/narrow" if is_one_of_at_most(2) => ok(&[outcome]),
        "/hangs-up" => return Ok(()),
        "/slow" => {
            thread::sleep(Duration::from_secs(60));
            ok(&[outcome])
        }
        _ => ("401 Unauthorized", head.join("\n")),
    };
    write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{text}", text.len())
}

/// Takes a while, and says whether few enough others were under way when it began.
fn is_one_of_at_most(limit: usize) -> bool {
    static UNDER_WAY: AtomicUsize = AtomicUsize::new(0);
    let others = UNDER_WAY.fetch_add(1, SeqCst);
    thread::sleep(Duration::from_millis(30));
    UNDER_WAY.fetch_sub(1, SeqCst);
    others < limit
}
