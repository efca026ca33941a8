//! Tests the queries of a tooltip, and the host's changes to specs and running effects.

use super::saves::edited;
use super::*;
use gas_core::{EffectId, Operation, Refusal};

#[test]
fn a_price_and_a_preview_are_what_then_happens_and_change_nothing() {
    let rules = duel();
    let (mut world, ana, bo) = two_mages(&rules);
    let (cast, burn, before) = (rules.ability("Cast").unwrap(), rules.effect("Burn").unwrap(), world.checksum());
    let (price, preview) = (world.price(ana, cast).unwrap(), world.preview(burn.from(ana), bo).unwrap());
    assert_eq!((price.costs, price.cooldown), (vec![(rules.attribute("Mana").unwrap(), 20.0)], seconds(2.0)));
    assert_eq!(world.price(ana, rules.ability("Blink").unwrap()), Err(Refusal::NotGranted));
    assert_eq!(world.checksum(), before);

    let applied = world.apply(burn.from(ana), bo).unwrap().unwrap();
    assert_eq!(preview.changes, [(rules.attribute("Health").unwrap(), 100.0, value(&world, bo, "Health"))]);
    assert_eq!((preview.effect, preview.events), (world.effect(applied), world.drain_events().collect()));
    world.advance(seconds(0.25));
    let burning = world.effect(applied).unwrap();
    assert_eq!((burning.period, burning.next_tick, burning.paused), (Some(seconds(1.0)), Some(seconds(0.75)), false));
}

#[test]
fn a_running_effect_tells_its_magnitudes_as_the_host_changes_it() {
    let rules = duel();
    let (mut world, ana, _) = two_mages(&rules);
    let (power, bonus) = (rules.attribute("Power").unwrap(), rules.caller("Bonus").unwrap());
    let rolled = rules.effect("Slow").unwrap().from(ana).modifier(power, Operation::Multiply, 2.0).caller(bonus, 4.0);
    let slow = world.apply(rolled, ana).unwrap().unwrap();
    world.set_effect_level(slow, 2).unwrap();
    world.shift(slow, -1.5).unwrap();
    assert_eq!(world.magnitudes(slow).unwrap().iter().map(|it| it.value).collect::<Vec<_>>(), [0.5, 2.0]);
    assert_eq!(world.caller_values(slow).collect::<Vec<_>>(), [(bonus, 4.0)]);
    assert_eq!(["Speed", "Power"].map(|name| value(&world, ana, name)), [50.0, 20.0]);
    assert_eq!(world.effect(slow).unwrap().left, Some(seconds(3.5)));
    world.remove(slow).unwrap();
    assert_eq!((world.magnitudes(slow), world.shift(slow, 1.0)), (Err(Refusal::NoEffect), Err(Refusal::NoEffect)));
}

#[test]
fn a_montage_has_a_length_and_a_launch_its_targets() {
    let rules = duel();
    let (mut world, ana, bo) = two_mages(&rules);
    world.activate(ana, rules.ability("Cast").unwrap().at(bo).at(ana)).unwrap();
    world.advance(seconds(0.5));
    assert_eq!(world.montage_length(ana), Some(seconds(1.0)));
    world.advance(seconds(0.5));
    assert_eq!(world.launch_targets(world.launched(ana).next().unwrap().0), [bo, ana]);
}

#[test]
fn the_rules_list_their_ids_and_hand_back_data_that_changes_nothing() {
    let rules = edited(&[("Ward = {", "Ward = { data = { icon = \"ward.png\", tier = 2 },")]);
    let icons = rules.ids::<EffectId>().filter_map(|it| Some((rules.name(it), rules.effect_data(it).text("icon")?)));
    assert_eq!(icons.collect::<Vec<_>>(), [("Ward", "ward.png")]);
    assert_eq!(rules.ids::<EffectId>().count(), rules.source().effects.len());
    assert_eq!(two_mages(&rules).0.save(), two_mages(&duel()).0.save());
}

#[test]
fn an_ability_of_other_rules_has_no_price() {
    let (rules, cast) = (Rules::parse("").unwrap(), duel().ability("Cast").unwrap());
    let mut world = World::new(&rules, 0);
    let actor = world.spawn_default();
    assert_eq!(world.price(actor, cast), Err(Refusal::UnknownId));
}

#[test]
fn an_effect_that_is_off_tells_the_magnitude_that_it_would_have_now() {
    let rules = edited(&[("override = 0,", "override = \"target.Power\",")]);
    let (mut world, ana, _) = two_mages(&rules);
    let root = world.apply(rules.effect("Root").unwrap(), ana).unwrap().unwrap();
    world.add_tag(ana, rules.tag("State.Free").unwrap()).unwrap();
    world.set_base(ana, rules.attribute("Power").unwrap(), 25.0).unwrap();
    assert_eq!(world.magnitudes(root).unwrap()[0].value, 25.0);
}

#[test]
fn abilities_and_attributes_have_their_own_data() {
    let rules = Rules::parse(
        r#"
        attributes = { Vitals.Health = 1, Stats.Power = { data.icon = "fist.png" } }
        abilities = { Walk = {}, Dash.data.icon = "dash.png" }
        "#,
    )
    .unwrap();
    let of_abilities: Vec<_> = rules.ids().map(|it| rules.ability_data(it).text("icon")).collect();
    let of_attributes: Vec<_> = rules.ids().map(|it| rules.attribute_data(it).text("icon")).collect();
    assert_eq!([of_abilities, of_attributes], [[None, Some("dash.png")], [None, Some("fist.png")]]);
}
