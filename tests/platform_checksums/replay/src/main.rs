//! Prints the checksum of each batch that its arguments name.

fn main() {
    for path in std::env::args().skip(1) {
        println!("{:016x}", replay::checksum(&std::fs::read_to_string(path).unwrap()));
    }
}
