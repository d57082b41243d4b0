//! Gear tooltips, with a comparison against the equipped item.

use super::character_sheet;
use crate::content::{Power, Rarity};
use crate::scenes::{Game, tooltips};
use crate::sim::{Gear, Hero, HeroRating, InventorySlot, RolledAffix};
use crate::ui::{Color, Font, Paragraph, TooltipCard, format_decimal};

const MAX_STAT_CHANGES: usize = 6;
const DIVIDER: Paragraph = (String::new(), Font::TINY);

pub fn get_rarity_color(game: &Game, rarity: Rarity) -> Color {
    game.content.loot.rarities[rarity].color.into()
}

fn describe_power_clauses(game: &Game, power: &Power) -> Vec<String> {
    tooltips::describe_power(game, power, Font::SMALL)
        .into_iter()
        .map(|(text, _)| text.trim_end_matches('.').into())
        .collect()
}

/// Describes an affix's effect and tier.
pub fn describe_affix(game: &Game, rolled: &RolledAffix) -> String {
    let (Some(affix), Some(power)) = (rolled.get_affix(&game.content), rolled.get_power(&game.content)) else {
        return game.format_text("gear.inert_affix", &[("id", &rolled.id)]);
    };
    let (effect_text, tier) = (describe_power_clauses(game, &power).join(". "), affix.find_tier_index(rolled.roll) + 1);
    game.format_text("gear.affix", &[("does", &effect_text), ("tier", &tier)])
}

fn describe_gear(game: &Game, gear: &Gear) -> Vec<Paragraph> {
    let (content, rarity_color) = (&game.content, get_rarity_color(game, gear.rarity));
    let mut lines = vec![(gear.format_name(content), Font::HEADING.with_color(rarity_color))];
    let (Some(item), Some(base), Some(slot)) =
        (gear.get_item(content), gear.get_base_item(content), gear.get_slot(content))
    else {
        lines.push((game.get_text("gear.inert").to_owned(), Font::SMALL.with_color(Color::RED)));
        return lines;
    };
    let [rarity, slot] = [tooltips::get_variant_key("rarity", gear.rarity), tooltips::get_variant_key("slot", slot)];
    let key = if gear.rarity >= Rarity::Rare { "gear.kind_and_base" } else { "gear.kind" };
    let kind = game.format_text(
        key,
        &[
            ("rarity", &game.get_text(&rarity)),
            ("slot", &game.get_text(&slot)),
            ("base", &base.name),
            ("level", &gear.level),
        ],
    );
    lines.extend([(kind, Font::TINY), DIVIDER]);
    lines.extend(describe_power_clauses(game, &base.power).into_iter().map(|text| (text, Font::SMALL)));
    let affix_font = Font::SMALL.with_color(get_rarity_color(game, Rarity::Magic).lerp(Color::WHITE, 0.25));
    lines.extend(gear.affixes.iter().map(|rolled| (describe_affix(game, rolled), affix_font)));
    let unique_clauses =
        gear.get_unique_power(content).map_or_else(Vec::new, |power| describe_power_clauses(game, power));
    lines.extend(
        unique_clauses.into_iter().map(|text| (text, Font::SMALL.with_color(rarity_color.lerp(Color::WHITE, 0.3)))),
    );
    if !item.description.is_empty() {
        lines.push((item.description.clone(), Font::TINY));
    }
    lines
}

/// Describes the stat changes from equipping `gear` in `slot`.
fn describe_stat_changes(game: &Game, slot: InventorySlot, gear: &Gear) -> Vec<Paragraph> {
    let (content, hero) = (&game.content, game.hero());
    let preview_hero = hero.clone_with_gear(slot, Some(gear));
    let format_change = |name: &str, magnitude: String, is_increase: bool, is_improvement: bool, font: Font| {
        let text = format!("{}{magnitude} {name}", if is_increase { "+" } else { "-" });
        (text, font.with_color(if is_improvement { Color::GREEN } else { Color::RED }))
    };
    let (before, after) = (hero.compute_rating(content), preview_hero.compute_rating(content));
    // Explains an upgrade that comes only from the `utility` score, since the upgrade arrow would otherwise contradict
    // the numbers.
    let is_better_by_extras = after.compute_score() - before.compute_score() > Hero::MIN_UPGRADE_GAIN
        && HeroRating { utility: before.utility, ..after }.compute_score() < before.compute_score();
    let extras_line =
        is_better_by_extras.then(|| (game.get_text("gear.extras").to_owned(), Font::SMALL.with_color(Color::GREEN)));
    let totals =
        [("gear.damage", after.damage / before.damage), ("gear.toughness", after.toughness / before.toughness)];
    let totals = totals.into_iter().map(|(key, ratio)| (key, ((ratio - 1.0) * 1000.0).round() / 10.0));
    let totals = totals.filter(|(_, change)| change.abs() > 0.0).map(|(key, change)| {
        format_change(
            game.get_text(key),
            format_decimal(change.abs()) + "%",
            change > 0.0,
            change > 0.0,
            Font::SMALL.bold(),
        )
    });
    let (before, after) =
        (character_sheet::SheetStats::new(content, hero), character_sheet::SheetStats::new(content, &preview_hero));
    let stat_lines = character_sheet::iter_compared_stats().filter_map(|stat| {
        let change = after.get(stat) - before.get(stat);
        let (name, magnitude) =
            (tooltips::get_stat_name(game, stat), character_sheet::format_sheet_value(stat, change.abs()));
        let is_improvement = (change > 0.0) != character_sheet::is_lower_better(stat);
        (magnitude != character_sheet::format_sheet_value(stat, 0.0))
            .then(|| format_change(&name, magnitude, change > 0.0, is_improvement, Font::TINY))
    });
    let changes: Vec<_> = totals.chain(extras_line).chain(stat_lines.take(MAX_STAT_CHANGES)).collect();
    let heading = game.get_text(if changes.is_empty() { "gear.no_change" } else { "gear.if_worn" });
    [DIVIDER, (heading.to_owned(), Font::TINY.bold().with_color(Color::TEXT))].into_iter().chain(changes).collect()
}

/// `footer` is appended as the last line. An unequipped item is compared with the item that it would replace.
pub fn build_cards(game: &Game, gear: &Gear, is_equipped: bool, footer: Option<Paragraph>) -> Vec<TooltipCard> {
    let (mut paragraphs, hero) = (describe_gear(game, gear), game.hero());
    let slot = if is_equipped { None } else { hero.find_best_slot(&game.content, gear).map(|(slot, _)| slot) };
    if let Some(slot) = slot {
        paragraphs.extend(describe_stat_changes(game, slot, gear));
    }
    if let Some(footer) = footer {
        paragraphs.extend([DIVIDER, footer]);
    }
    let equipped = slot.and_then(|slot| hero.inventory.get(slot)).map(|equipped| {
        let heading = (game.get_text("gear.worn_now").to_owned(), Font::TINY.bold());
        ([heading].into_iter().chain(describe_gear(game, equipped)).collect(), Color::FAINT)
    });
    [(paragraphs, get_rarity_color(game, gear.rarity))].into_iter().chain(equipped).collect()
}
