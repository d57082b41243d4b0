//! Descriptions and notifications for a run. Effects are described from their data, so the text matches the rules.

use crate::content::{
    Boon, Combo, ComboRequirement, CreatureDef, EventResult, FloorTheme, ImageId, PartyRole, Perk, Perks,
};
use crate::scenes::{Game, tooltips};
use crate::sim::{ComboStats, Event, Party, PartyMember, RunEvent};
use crate::ui::{Color, Font, Paragraph, format_compact, format_decimal, format_grouped, format_percent};

pub fn get_current_floor(game: &Game) -> u32 {
    game.state().run.as_ref().map_or(1, |run| run.progress.floor)
}

pub fn get_hireling_def(game: &Game, role: PartyRole) -> &CreatureDef {
    &game.content.creatures[game.content.catacombs.roles[role].hireling]
}

/// The name and portrait of the party member in `role`.
pub fn get_name_and_portrait(game: &Game, role: PartyRole) -> (&str, Option<ImageId>) {
    let class = &game.content.classes[game.hero().class];
    match game.state().run.as_ref().is_some_and(|run| run.progress.role == role) {
        true => (&class.name, class.portrait),
        false => (&get_hireling_def(game, role).name, get_hireling_def(game, role).portrait),
    }
}

pub fn describe_theme_effect(game: &Game, theme: &FloorTheme) -> String {
    let (multiplier, status) =
        (format_decimal(theme.status_bonus.multiplier), theme.status_bonus.status.map(|id| &game.content.statuses[id]));
    let key = match status {
        None => "run.empowers_all",
        Some(status) if status.damage.is_some() => "run.empowers_damage",
        Some(_) => "run.empowers_length",
    };
    game.format_text(key, &[("status", &status.map_or("", |status| &status.name)), ("times", &multiplier)])
}

/// Base values are scaled for `floor`.
pub fn describe_perks(game: &Game, perks: &Perks, floor: u32) -> Vec<String> {
    let scale = game.content.catacombs.get_floor_scale(floor);
    let describe = |(&perk, &amount): (&Perk, &f32)| {
        let amount = match perk {
            Perk::Life => format_compact(amount * scale.life),
            Perk::Attack => format_compact(amount * scale.attack),
            Perk::Defence => format_compact(amount * scale.defence),
            Perk::SkillPower | Perk::Potions | Perk::RevealMap => format_decimal(amount),
            _ => format_percent(amount),
        };
        game.format_text(&tooltips::get_variant_key("perk", perk), &[("amount", &amount)])
    };
    perks.0.iter().map(describe).collect()
}

pub fn describe_boon(game: &Game, boon: &Boon, floor: u32, font: Font) -> Vec<Paragraph> {
    let perks = describe_perks(game, &boon.perks, floor).into_iter().map(|perk| (perk, font));
    perks.chain(tooltips::describe_power(game, &boon.power, font)).collect()
}

pub fn describe_role_skill(game: &Game, member: &PartyMember) -> Vec<Paragraph> {
    let (content, role_def) = (&game.content, &game.content.catacombs.roles[member.role]);
    let (skill, strength) =
        (&content.skills[role_def.skill], member.get_skill_strength(content, get_current_floor(game)));
    let (key, amount) = if role_def.heals > 0.0 {
        ("run.skill_heals", format_compact(strength))
    } else {
        ("run.skill_strikes", format_percent(strength))
    };
    let stats_text = game.format_text(
        key,
        &[("amount", &amount), ("seconds", &format_decimal(member.get_skill_cooldown(content).as_seconds()))],
    );
    vec![
        (format!("{}: {}", role_def.name, skill.name), Font::HEADING),
        (skill.description.clone(), Font::SMALL.with_color(Color::DIM)),
        (stats_text, Font::SMALL),
    ]
}

/// Outside a run there is no party, so no perks apply.
fn get_combo_stats(game: &Game, combo: &Combo) -> ComboStats {
    let empty_party = Party::new(&game.content, get_current_floor(game));
    game.state().world.party.as_ref().unwrap_or(&empty_party).compute_combo_stats(&game.content, combo)
}

pub fn describe_combo_effect(game: &Game, combo: &Combo) -> String {
    let ComboStats { damage_multiplier: damage, bonus_attack: attack, healing: heals, .. } =
        get_combo_stats(game, combo);
    let parts = [
        (damage != 1.0, "run.combo_damage", format_decimal(damage)),
        (attack > 0.0, "run.combo_attack", format_compact(attack)),
        (heals > 0.0, "run.combo_heals", format_compact(heals)),
    ];
    let descriptions =
        parts.iter().filter(|part| part.0).map(|(_, key, amount)| game.format_text(key, &[("amount", amount)]));
    descriptions.collect::<Vec<_>>().join(", ")
}

pub fn describe_combo(game: &Game, combo: &Combo) -> Vec<Paragraph> {
    let rules = &game.content.catacombs;
    let requirement = |requirement: &ComboRequirement| {
        let (role_def, key) = (&rules.roles[requirement.role], tooltips::get_variant_key("act", requirement.action));
        game.format_text(&key, &[("role", &role_def.name), ("skill", &game.content.skills[role_def.skill].name)])
    };
    let requirements = combo.requirements.iter().map(requirement).collect::<Vec<_>>().join(" + ");
    let [window, duration, cooldown] =
        [rules.party.combo_window, rules.party.combo_duration, get_combo_stats(game, combo).cooldown]
            .map(|time| format_decimal(time.as_seconds()));
    vec![
        (combo.name.clone(), Font::HEADING),
        (requirements, Font::SMALL.with_color(Color::AMBER)),
        (tooltips::capitalize(game, &describe_combo_effect(game, combo)), Font::SMALL),
        (
            game.format_text("run.combo_timing", &[("turn", &window), ("lasts", &duration), ("rests", &cooldown)]),
            Font::TINY,
        ),
    ]
}

/// Describes changes in life and scrap. `life` and `gold` are base values, before floor scaling.
pub fn describe_resource_changes(game: &Game, life: f32, gold: f32) -> Vec<String> {
    let (life, scrap) = game.state().scale_event_amounts(&game.content, life, gold);
    let format_signed = |(key, amount): (&str, i64)| {
        let amount = format!("{}{}", if amount < 0 { "-" } else { "+" }, format_grouped(amount.unsigned_abs()));
        game.format_text(key, &[("amount", &amount)])
    };
    [("event.life", life as i64), ("event.scrap", scrap)]
        .into_iter()
        .filter(|part| part.1 != 0)
        .map(format_signed)
        .collect()
}

pub fn describe_event_result(game: &Game, result: &EventResult) -> String {
    let mut parts = describe_resource_changes(
        game,
        result.life.value_at_floor(get_current_floor(game)),
        result.gold.value_at_floor(get_current_floor(game)),
    );
    if result.gear {
        parts.push(game.get_text("event.gear").to_owned());
    }
    if let Some(item) = result.item {
        parts.push(game.content.items[item].name.clone());
    }
    if result.curses {
        parts.push(
            game.format_text("event.curse", &[("amount", &format_percent(game.content.catacombs.curse.strength))]),
        );
    }
    if parts.is_empty() { game.get_text("event.nothing").to_owned() } else { parts.join(", ") }
}

/// Shows hireling dialogue lines and other notifications for `events`.
pub fn push_notifications(game: &mut Game, events: &[Event]) {
    let (rules, Some(run)) = (&game.content.catacombs, &game.state().run) else { return };
    let progress = &run.progress;
    let format_speech = |role: PartyRole, line: &str| {
        let message = game.format_text("run.says", &[("name", &get_hireling_def(game, role).name), ("line", &line)]);
        (!line.is_empty() && role != progress.role).then(|| (message, rules.roles[role].color.into()))
    };
    let format_notice = |key: &str, role: PartyRole, color| {
        Some((game.format_text(key, &[("name", &get_name_and_portrait(game, role).0)]), color))
    };
    let mut messages: Vec<Option<(String, Color)>> = Vec::new();
    for event in events {
        match *event {
            Event::LevelEntered => {
                // Each hireling has one line per theme, and speaks it on a different floor of that theme.
                let theme = rules.themes.iter().take_while(|theme| theme.last_floor < progress.floor);
                let (index, floor_offset) = theme.fold((0, 0), |(index, _), theme| (index + 1, theme.last_floor));
                let speaker = progress.hirelings.get((progress.floor - floor_offset - 1) as usize);
                let line = |role: PartyRole| rules.roles[role].lines.floor_lines.get(index);
                messages.push(speaker.and_then(|&role| format_speech(role, line(role)?)));
            }
            Event::Run(RunEvent::MemberDowned(role)) => {
                messages.extend([
                    format_speech(role, &rules.roles[role].lines.downed_line),
                    format_notice("run.fell", role, Color::RED),
                ]);
            }
            Event::Run(RunEvent::MemberRevived(role)) => {
                messages.push(format_speech(role, &rules.roles[role].lines.revived_line))
            }
            Event::Run(RunEvent::PotionUsed(role)) => messages.push(format_notice("run.drank", role, Color::DIM)),
            Event::Run(RunEvent::SecretDetected(role)) => {
                messages.push(format_speech(role, &rules.roles[role].lines.secret_line).or(format_notice(
                    "run.sensed",
                    role,
                    Color::PURPLE,
                )));
            }
            Event::Run(RunEvent::SecretOpened) => {
                messages.push(format_notice("run.secret", progress.role, Color::PURPLE))
            }
            Event::Run(RunEvent::StairsOpened) => {
                messages.push(format_notice("run.stairs_opened", progress.role, Color::AMBER))
            }
            _ => {}
        }
    }
    for (text, color) in messages.into_iter().flatten() {
        game.notifications.show_toast_for(&text, color, 6.0);
    }
}
