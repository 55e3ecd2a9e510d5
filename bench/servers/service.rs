//! Six threads that share a mutex, or none, beside an idle pool.
use std::sync::{mpsc, Arc, Mutex};
use std::{env, hint, thread};

static TOTAL: Mutex<u64> = Mutex::new(0);

#[inline(never)]
fn settle() {
    let mut total = TOTAL.lock().unwrap();
    for i in 0..1_000_000 {
        *total = hint::black_box(total.wrapping_mul(31) ^ i);
    }
}

fn main() {
    let (_sender, receiver) = mpsc::channel::<()>();
    let receiver = Arc::new(Mutex::new(receiver));
    let pool: Vec<_> = (0..20)
        .map(|_| receiver.clone())
        .map(|jobs| thread::spawn(move || jobs.lock().unwrap().recv()))
        .collect();
    for _ in 0..if env::args().any(|word| word == "lock") { 6 } else { 0 } {
        let worker = thread::Builder::new().name("settler".into());
        worker.spawn(|| loop { settle() }).unwrap();
    }
    println!("ready");
    pool.into_iter().for_each(|idle| drop(idle.join()));
}
