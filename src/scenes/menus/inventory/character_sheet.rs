//! The character sheet, drawn as a ledger. Each stat has a tooltip with its effect and a breakdown by source.

use super::Button;
use crate::content::{Content, Stat};
use crate::scenes::menus::adaptive::ArtRect;
use crate::scenes::{Game, tooltips};
use crate::sim::{Attributes, Hero, Inventory, StatBlock};
use crate::ui::{Color, Font, Paragraph, Typeface, UiBuilder, format_compact, format_decimal, format_percent};

type StatGroup = (&'static str, &'static [Stat]);

const COLUMNS: [[StatGroup; 3]; 2] = {
    [
        [
            ("sheet.attributes", &[Stat::Strength, Stat::Dexterity, Stat::Intelligence, Stat::Vitality]),
            (
                "sheet.offence",
                &[
                    Stat::Damage,
                    Stat::MeleeDamage,
                    Stat::SpellDamage,
                    Stat::MinionDamage,
                    Stat::AttackSpeed,
                    Stat::CritChance,
                    Stat::CritDamage,
                ],
            ),
            ("sheet.other", &[Stat::MoveSpeed, Stat::MinionLife, Stat::ItemRarity, Stat::ScrapFound]),
        ],
        [
            ("sheet.defence", &[Stat::Life, Stat::Shield, Stat::LifeRegen, Stat::Armour, Stat::BlockChance]),
            (
                "sheet.resistances",
                &[Stat::FireResistance, Stat::ColdResistance, Stat::LightningResistance, Stat::PoisonResistance],
            ),
            ("sheet.skills", &[Stat::Mana, Stat::ManaRegen, Stat::ManaCost, Stat::Cooldown, Stat::Radius]),
        ],
    ]
};

/// The stats listed in an item comparison. Offensive stats are summarized as one damage value instead.
pub fn iter_compared_stats() -> impl Iterator<Item = Stat> {
    let [[_, _, other], right] = COLUMNS;
    right.into_iter().chain([other]).flat_map(|(_, stats)| stats).copied()
}

pub fn is_lower_better(stat: Stat) -> bool {
    matches!(stat, Stat::ManaCost | Stat::Cooldown)
}

/// Formats `value` in the unit that the character sheet uses for `stat`.
pub fn format_sheet_value(stat: Stat, value: f32) -> String {
    match stat {
        Stat::Strength | Stat::Dexterity | Stat::Intelligence | Stat::Vitality => format_compact(value.floor()),
        Stat::Life | Stat::Shield | Stat::Mana | Stat::Armour => format_compact(value),
        Stat::MoveSpeed | Stat::LifeRegen | Stat::ManaRegen => format_decimal((value * 10.0).round() / 10.0),
        _ => format_percent((value * 1000.0).round() / 1000.0),
    }
}

/// A hero's displayed stat values, out of combat.
pub struct SheetStats<'a> {
    content: &'a Content,
    stats: StatBlock,
    attributes: Attributes,
}

impl<'a> SheetStats<'a> {
    pub fn new(content: &'a Content, hero: &Hero) -> Self {
        Self { content, stats: hero.compute_stat_block(content), attributes: hero.compute_attributes(content) }
    }

    pub fn get(&self, stat: Stat) -> f32 {
        let (total, combat) = (self.stats.compute_total(self.content, stat, None), &self.content.rules.combat);
        match stat {
            Stat::Strength => self.attributes.strength,
            Stat::Dexterity => self.attributes.dexterity,
            Stat::Intelligence => self.attributes.intelligence,
            Stat::Vitality => self.attributes.vitality,
            Stat::Damage
            | Stat::MeleeDamage
            | Stat::SpellDamage
            | Stat::MinionDamage
            | Stat::MinionLife
            | Stat::AttackSpeed => total.apply_to(1.0),
            Stat::ManaCost | Stat::Cooldown | Stat::Radius | Stat::ScrapFound | Stat::ItemRarity => total.apply_to(1.0),
            Stat::CritDamage => total.apply_to(combat.crit_multiplier),
            Stat::CritChance => total.apply_to(0.0).min(1.0),
            Stat::LifeRegen => total.apply_to(0.0) * self.get(Stat::Life),
            Stat::ManaRegen => total.apply_to(0.0) * self.get(Stat::Mana),
            Stat::FireResistance | Stat::ColdResistance | Stat::LightningResistance | Stat::PoisonResistance => {
                total.apply_to(0.0).min(combat.max_reduction)
            }
            _ => total.apply_to(0.0),
        }
    }
}

/// Describes the effect of `value` in `stat` for the current hero.
fn describe_stat_effect(game: &Game, stat: Stat, value: f32) -> String {
    let (rules, level) = (&game.content.rules, game.hero().level);
    let (per_point, combat) = (&rules.attributes, &rules.combat);
    let [a, b] = match stat {
        Stat::Strength => [format_percent(per_point.strength_melee_damage), format_decimal(per_point.strength_armour)],
        Stat::Dexterity => [format_percent(per_point.dexterity_speed), format_percent(per_point.dexterity_crit_chance)],
        Stat::Intelligence => {
            [format_percent(per_point.intelligence_spell_damage), format_percent(per_point.intelligence_mana_regen)]
        }
        Stat::Vitality => [format_decimal(per_point.vitality_life), format_percent(per_point.vitality_minion_life)],
        Stat::Shield => {
            [format_decimal(rules.hero.shield_delay.as_seconds()), format_percent(rules.hero.shield_recharge)]
        }
        Stat::Armour => {
            [format_percent((combat.compute_armour_reduction(value, level) * 100.0).round() / 100.0), level.to_string()]
        }
        Stat::BlockChance => [format_percent(combat.block_reduction), String::new()],
        _ => [format_percent(combat.max_reduction), String::new()],
    };
    game.format_text(&tooltips::get_variant_key("about", stat), &[("a", &a), ("b", &b)])
}

/// Rebuilds the hero one source at a time and lists each difference, so the parts always sum to the total.
fn build_stat_tooltip(game: &Game, stat: Stat, name: &str) -> Vec<Paragraph> {
    let (content, hero) = (&game.content, game.hero());
    let base_hero = Hero::new(content, hero.class);
    let leveled = Hero { level: hero.level, ..base_hero.clone() };
    let enhanced = Hero { enhancements: hero.enhancements, ..leveled.clone() };
    let mut equipped = Hero { inventory: Inventory::default(), ..hero.clone() };
    let mut steps = vec![
        (content.classes[hero.class].name.clone(), base_hero),
        (game.format_text("sheet.from_level", &[("level", &hero.level)]), leveled),
        (game.get_text("sheet.from_points").to_owned(), enhanced),
        (game.get_text("sheet.from_trees").to_owned(), equipped.clone()),
    ];
    for (slot, gear) in hero.inventory.iter_equipped(content) {
        equipped = equipped.clone_with_gear(slot, Some(gear));
        steps.push((gear.format_name(content), equipped.clone()));
    }
    let value = SheetStats::new(content, hero).get(stat);
    let mut lines = vec![
        (format!("{name}: {}", format_sheet_value(stat, value)), Font::HEADING),
        (describe_stat_effect(game, stat, value), Font::SMALL),
    ];
    let mut subtotal = 0.0;
    for (source, hero) in steps {
        let change = SheetStats::new(content, &hero).get(stat) - subtotal;
        let (sign, magnitude) = (if change < 0.0 { "-" } else { "+" }, format_sheet_value(stat, change.abs()));
        if magnitude != format_sheet_value(stat, 0.0) {
            lines.push((format!("{sign}{magnitude} {source}"), Font::SMALL.with_color(Color::EXPERIENCE)));
        }
        subtotal += change;
    }
    lines
}

pub fn build_ui(game: &Game, ui: &mut UiBuilder<Button>, pane: ArtRect) {
    let (sheet_stats, scale) = (SheetStats::new(&game.content, game.hero()), pane.scale);
    let (font, row_height) = (scale.get_font().with_color(Color::INK), scale.apply(18.0));
    pane.draw_background(game, ui, "ledger");
    for (groups, x) in COLUMNS.into_iter().zip([11.0, 158.0]) {
        let mut page = pane.get_region(x, 15.0, 136.0, 324.0);
        for (heading, stats) in groups {
            let mut heading_row = page.cut_top(row_height);
            ui.draw_label(
                heading_row,
                game.get_text(heading),
                Font { advance: font.advance + 1.0, ..font }
                    .bold()
                    .with_face(Typeface::Display)
                    .with_color(Color::RED_INK),
            );
            ui.fill_rect(heading_row.cut_bottom(1.0), Color::RED_INK);
            for &stat in stats {
                let (mut row, key) = (page.cut_top(row_height), tooltips::get_variant_key("figure", stat));
                if ui.add_ledger_row(Button::Stat(stat), row, true, false).highlighted {
                    ui.show_tooltip_cards(row, &[(build_stat_tooltip(game, stat, game.get_text(&key)), Color::BRASS)]);
                }
                let (value, value_font) =
                    (format_sheet_value(stat, sheet_stats.get(stat)), font.bold().right_aligned());
                ui.draw_label(row.cut_right(ui.shaper.measure_width(&value, value_font) + 2.0), &value, value_font);
                ui.draw_label(row, game.get_text(&key), font);
            }
        }
    }
}
