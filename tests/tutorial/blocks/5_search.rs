#[test]
fn nobody_pays_for_another_s_seat() {
    two_buyers().search(0..10_000).unwrap();
}
