//! The transport, which is the host's business: datagrams that carry the engine's bytes and one time.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

// Loopback is perfect, so the link makes it worse. A game leaves these two out.
const LATENCY: Duration = Duration::from_millis(40);
const LOSE_ONE_IN: u64 = 7;

pub struct Packet {
    /// In microseconds. From a client, its own timer as it sent this. From the server, what [`crate::clock`] needs.
    pub time: i64,
    /// A client's message or a server's update. Empty says goodbye.
    pub body: Vec<u8>,
}

pub struct Link {
    socket: UdpSocket,
    delayed: VecDeque<(Instant, SocketAddr, Vec<u8>)>,
    sent: u64,
}

impl Link {
    /// Opens a port that the system picks.
    pub fn open() -> io::Result<Self> {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, delayed: VecDeque::new(), sent: 0 })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    pub fn send(&mut self, to: SocketAddr, packet: &Packet) {
        self.sent += 1;
        if !self.sent.is_multiple_of(LOSE_ONE_IN) {
            self.delayed.push_back((
                Instant::now() + LATENCY,
                to,
                [&packet.time.to_le_bytes(), &*packet.body].concat(),
            ));
        }
    }

    /// Lets out what has been held back for long enough, and gives what has arrived.
    pub fn exchange(&mut self) -> io::Result<Vec<(SocketAddr, Packet)>> {
        let due = self.delayed.iter().take_while(|(due, ..)| *due <= Instant::now()).count();
        for (_, to, bytes) in self.delayed.drain(..due) {
            match self.socket.send_to(&bytes, to) {
                // A datagram that finds the buffer full is one more that is lost.
                Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error),
                _ => {}
            }
        }
        let (mut buffer, mut arrived) = ([0; 65_536], Vec::new());
        loop {
            match self.socket.recv_from(&mut buffer) {
                Ok((length, from)) => {
                    let Some((time, body)) = buffer[..length].split_first_chunk() else { continue };
                    arrived.push((from, Packet { time: i64::from_le_bytes(*time), body: body.to_vec() }));
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(arrived),
                // How Windows tells that an earlier datagram met a closed port.
                Err(error) if error.kind() == ErrorKind::ConnectionReset => {}
                Err(error) => return Err(error),
            }
        }
    }
}
