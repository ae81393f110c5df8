//! Open, lookup and field reads, and nothing else.

#![no_std]

mod game {
    include!(env!("GENERATED"));
}

unsafe extern "C" {
    safe fn abort() -> !;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    abort()
}

#[unsafe(no_mangle)]
extern "C" fn look_up(pack: &&[u8], key: &&str) -> u32 {
    let Ok(data) = game::Data::open(pack) else { return 0 };
    let Some(item) = data.items().get(key) else { return 0 };
    item.level() as u32 + item.weight() as u32 + item.name().len() as u32 + item.faction().id().len() as u32
}
