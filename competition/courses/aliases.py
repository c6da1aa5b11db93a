"""Aliases: all that classmates see of each other."""

import hashlib
import itertools
import random
import unicodedata

from competition.core.errors import Conflict, Refusal
from competition.courses.models import Course, Membership
from competition.courses.names import tidy

_QUALITIES = """
    Alpine Amber Arctic Autumn Azure Blue Bold Brave Breezy Bright Brisk Bronze Calm Canyon Cedar
    Cheerful Clever Cloud Coastal Cobalt Copper Coral Cosmic Crimson Crystal Curious Dapper Daring
    Dawn Desert Dusk Eager Emerald Fern Forest Frosty Gentle Glacier Golden Granite Green Harbor
    Hazel Highland Indigo Island Ivory Jade Jolly Keen Lagoon Lilac Lively Lucky Lunar Maple Meadow
    Merry Mighty Mint Misty Mossy Nimble Noble Ocean Olive Opal Orange Patient Pearl Pine Plucky
    Polar Prairie Purple Quiet Rapid River Ruby Saffron Sage Scarlet Serene Silver Snowy Solar
    Spring Steady Stormy Summer Sunny Swift Teal Topaz Tundra Velvet Violet Willow Winter Wise
"""
_ANIMALS = """
    Albatross Alpaca Antelope Avocet Badger Bison Bittern Bobcat Capybara Caribou Cheetah Chinchilla
    Condor Coyote Crane Cricket Curlew Dolphin Dove Dragonfly Eagle Egret Elk Ermine Falcon Ferret
    Finch Firefly Flamingo Fox Gannet Gazelle Gecko Giraffe Hare Hawk Hedgehog Heron Hoopoe Ibex
    Ibis Iguana Impala Jaguar Jay Kestrel Kingfisher Kiwi Koala Lapwing Lark Lemur Leopard Llama
    Lynx Magpie Manatee Marlin Marmot Marten Meerkat Merlin Moose Narwhal Newt Ocelot Octopus Okapi
    Orca Oriole Oryx Osprey Otter Owl Panda Pangolin Pelican Penguin Petrel Pika Plover Puffin Puma
    Quail Quokka Raven Robin Salmon Seal Sparrow Starling Swan Tapir Tern Tiger Toucan Turtle Wolf
    Wombat Wren
"""
QUALITIES, ANIMALS = _QUALITIES.split(), _ANIMALS.split()
RESERVED = ("organizer", "organiser", "instructor", "professor", "reference", "holdout")

# Cyrillic and Greek letters that are drawn like Latin ones.
_DRAWN_ALIKE = str.maketrans(
    "АВЕКМНОРСТУХЅІЈԚԜӀаеорсухѕіјԁԛԝһӏвкмнтпгΑΒΕΖΗΙΚΜΝΟΡΤΥΧαικνορτυχ",
    "ABEKMHOPCTYXSIJQWIaeopcyxsijdqwhlbkmhtnrABEZHIKMNOPTYXaikvoptux",
)
_FILLERS = "\u115f\u1160\u3164\uffa0"  # letters by category, but drawn as nothing


def skeleton(text: str) -> str:
    """The text without what a glance would miss: case, accents, spacing and look-alike letters."""
    letters = unicodedata.normalize("NFKD", text).translate(_DRAWN_ALIKE)
    plain = "".join(_base(c) for c in letters if c.isalnum() and c not in _FILLERS).casefold()
    return plain.translate(str.maketrans("i10", "llo")).replace("rn", "m").replace("vv", "w")


def look_of(alias: str) -> str:
    """Equal for two aliases that a classmate could take for each other."""
    return hashlib.sha256(skeleton(alias).encode()).hexdigest()


def new_alias(course: Course) -> str:
    """Two words while the 10,000 pairs are easy to find free, and then a number after them."""
    for attempt in itertools.count():
        number = f" {random.randrange(2, attempt * 5)}" if attempt > 40 else ""
        alias = f"{random.choice(QUALITIES)} {random.choice(ANIMALS)}{number}"
        if not course.memberships.filter(alias_look=look_of(alias)).exists():
            break
    return alias


def checked_alias(membership: Membership, typed: str) -> str:
    """The alias as it will be shown, unless it could pass for someone or something else."""
    alias = tidy(typed, "An alias", 40)
    if not all(unicodedata.category(c)[0] in "LMN" or c in " -'’._" for c in alias):
        raise Refusal("An alias can have letters, digits, spaces, hyphens, apostrophes and dots.")
    if len({_is_latin(c) for c in unicodedata.normalize("NFKC", alias) if c.isalpha()}) > 1:
        raise Refusal("An alias can't mix Latin letters with those of another alphabet.")
    look = skeleton(alias)
    if not look:
        raise Refusal("An alias needs a letter or a digit.")
    for word in RESERVED:
        if skeleton(word) in look:
            raise Refusal(f"An alias can't have “{word}” in it.")
    course = membership.course
    others = course.memberships.exclude(pk=membership.pk)
    names = {
        *others.values_list("user__name", flat=True),
        *course.seats.exclude(membership=membership).values_list("name", flat=True),
    }
    # Any order of words: rosters put the surname first.
    words = sorted(_words(alias))
    is_a_name = any("".join(name) == look or sorted(name) == words for name in map(_words, names))
    if is_a_name or others.filter(alias_look=look_of(alias)).exists():
        raise Conflict(f"“{alias}” could be taken for someone else. Choose another alias.")
    return alias


def _words(text: str) -> list[str]:
    return [skeleton(word) for word in text.split()]


def _is_latin(letter: str) -> bool:
    return unicodedata.name(letter, "").startswith("LATIN ")


def _base(letter: str) -> str:
    """“O” for ø, “I” for ı: Unicode's name for a Latin letter says which one it is a form of."""
    if letter.isascii() or not _is_latin(letter):
        return letter
    return unicodedata.name(letter).partition(" WITH ")[0].split()[-1][0]
