//! Far more entities than fit in memory at once.

use xactor::prelude::*;
use xactor::store::Store;

use crate::rig::{Disk, MINUTE, Rig};
use crate::script::Op::*;
use crate::script::{Script, ops, script};

const COUNT: u32 = 30_000;

fn in_memory(rig: &Rig) -> usize {
    let scheduler = rig.host.scheduler();
    let addresses = (1..scheduler.next_address().address()).map(ActorRef::from_address);
    addresses.filter(|&it: &ActorRef| scheduler.status_of(it) == Ok(xactor::Status::Active)).count()
}

#[test]
fn memory_follows_the_active_ones_and_a_start_loads_none() {
    let mut disk = Disk::default();
    let mut rig = Rig::scripts(Some(&disk));
    for key in 0..COUNT {
        let timer = After(10 * MINUTE, vec![Add(key)]);
        rig.host.send(script(&key.to_string()), ops([timer])).unwrap();
        if key % 500 == 499 {
            rig.log(&key.to_string());
        }
    }
    assert!((20_000..21_000).contains(&in_memory(&rig)), "{}", in_memory(&rig));
    rig.wait(MINUTE);
    assert_eq!(in_memory(&rig), 0);
    drop(rig);

    disk.set(|it| it.loads = 0);
    let mut rig = Rig::scripts(Some(&disk));
    assert_eq!((rig.log("7"), disk.set(|it| it.loads)), (vec![], 1));

    rig.wait(10 * MINUTE);
    rig.until(|_| disk.due(None, 1).unwrap().is_empty().then_some(()));
    assert!(in_memory(&rig) < 23_000, "{}", in_memory(&rig));
    for key in 0..COUNT {
        let record = disk.record("script", &key.to_string()).unwrap();
        assert_eq!(record.state::<Script>().unwrap().log, [key]);
    }
}
