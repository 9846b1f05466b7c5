"""The words of simulated topics."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from swaymap.errors import SwaymapError

THEMES = {
    "astronomy": """galaxy telescope orbit star planet nebula comet redshift quasar supernova eclipse asteroid pulsar
        spectrum gravity cosmic lunar solar meteor parallax observatory constellation dwarf halo luminosity exoplanet
        magnetar aurora zenith crater equinox photon corona transit accretion perihelion binary flare horizon moon""",
    "cooking": """recipe oven flour butter garlic dough sauce roast simmer onion pastry yeast pepper broth skillet
        caramel vinegar ginger noodle basil knead marinade saffron whisk custard lentil braise cinnamon dumpling lemon
        sourdough risotto paprika grill syrup almond chutney ladle crust thyme""",
    "genetics": """gene genome mutation chromosome protein allele enzyme sequencing heredity cell ribosome codon
        plasmid phenotype genotype promoter intron exon telomere meiosis clone methylation splicing nucleotide helix
        pedigree transcription histone locus recessive embryo primer polymerase haplotype mitosis operon zygote
        chromatin peptide knockout""",
    "music": """melody chord rhythm guitar piano tempo harmony orchestra violin chorus sonata drum jazz octave concert
        ballad cello fugue lyric trumpet opera cadence flute timbre quartet soprano refrain overture banjo clarinet
        arpeggio symphony tenor waltz oboe prelude syncopation harp encore baritone""",
    "economics": """market inflation price wage tariff bank credit trade budget tax currency debt investment recession
        export pension mortgage subsidy monopoly auction dividend deficit equity bond labour profit demand supply
        liquidity consumer savings austerity commodity insurance rent payroll surplus treasury cartel loan""",
    "oceans": """ocean reef tide coral whale plankton wave lagoon salinity kelp dolphin estuary seabed shark trench
        algae harbour octopus mangrove upwelling atoll squid seagrass buoy walrus shoal oyster krill fjord turtle sonar
        lobster gyre jellyfish driftwood barnacle tuna abyss surf herring""",
    "computing": """compiler algorithm memory processor database server kernel cache thread software bytecode parser
        debugger router encryption syntax latency pointer recursion bandwidth firewall socket compression scheduler
        register packet hash runtime stack queue checksum buffer firmware mutex bitmap opcode daemon linker array
        terminal""",
    "football": """goal striker league match penalty referee stadium coach midfield keeper tackle defender trophy
        offside derby winger corner dribble captain transfer header fixture relegation substitute pitch volley
        tournament supporter kickoff crossbar halftime equaliser playoff squad foul jersey whistle scout sweeper
        dugout""",
    "gardening": """soil seed compost bloom prune root tulip mulch orchard weed hedge greenhouse seedling rose trowel
        fern pollen lawn bulb perennial shrub trellis ivy dahlia sapling loam aphid orchid graft meadow lavender spade
        moss peony nursery foliage cutting clover daffodil arbour""",
    "law": """court judge statute appeal verdict jury contract witness plaintiff defendant testimony lawsuit precedent
        attorney tribunal injunction liability custody bail felony subpoena tort acquittal clause parole affidavit
        negligence prosecutor treaty warrant probate indictment arbitration counsel perjury damages docket alibi
        magistrate plea""",
    "weather": """storm rain forecast cloud wind thunder humidity frost drought snow monsoon hurricane fog lightning
        barometer blizzard cyclone hail breeze tornado drizzle heatwave sleet gale cumulus isobar dew flood mist squall
        overcast typhoon thaw gust cirrus rainbow downpour chill sunshine thermometer""",
    "architecture": """building facade arch column roof concrete vault brick dome tower courtyard timber staircase
        blueprint cathedral balcony atrium masonry beam marble pavilion cornice terrace buttress gable plaza lintel
        spire skylight cloister girder portico mosaic scaffold turret veranda rafter stucco alcove parapet""",
}
SHARED = """review account change pattern question detail season method history example record practice measure guide
    report survey lesson theory debate summary"""
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
READABLE_WORDS = 40  # in each theme


@dataclass(frozen=True)
class Lexicon:
    """Each topic ranks its own words and a few shared ones, and uses them by Zipf's law."""

    names: list[str]
    words: pl.Series
    ranked: np.ndarray  # topics by ranks: word numbers
    chances: np.ndarray  # of each rank

    def draw(self, topics: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """One word number for each topic number."""
        return self.ranked[topics, rng.choice(len(self.chances), len(topics), p=self.chances)]

    def texts(self, words: np.ndarray, lengths: np.ndarray) -> pl.DataFrame:
        """The `text` and `title` of documents whose word numbers lie end to end."""
        tokens = pl.DataFrame({"document": np.repeat(np.arange(len(lengths)), lengths), "word": self.words[words]})
        lists = tokens.set_sorted("document").group_by("document", maintain_order=True).agg("word")
        word = pl.col("word").list
        return lists.select(text=word.join(" "), title=word.head(4).list.join(" ").str.to_titlecase())

    def table(self) -> pl.DataFrame:
        topics, ranks = self.ranked.shape
        topic = np.repeat(np.arange(topics), ranks)
        return pl.DataFrame(
            {
                "topic": topic,
                "name": pl.Series(self.names)[topic],
                "word": self.words[self.ranked.ravel()],
                "probability": np.tile(self.chances, topics),
            }
        )


def make_lexicon(topics: int, vocabulary: int | None, rng: np.random.Generator) -> Lexicon:
    """Readable words first; made-up ones fill further topics and a larger vocabulary."""
    shared = SHARED.split()
    each = READABLE_WORDS if vocabulary is None else (vocabulary - len(shared)) // topics
    if each < 10:
        raise SwaymapError(f"{topics} topics need a vocabulary of at least {10 * topics + len(shared)} words.")
    themes = [text.split()[:each] for text in THEMES.values()][:topics]
    themes += [[]] * (topics - len(themes))
    words = [
        word
        for topic, theme in enumerate(themes)
        for word in theme + [_made_up(topic * each + rank) for rank in range(len(theme), each)]
    ]
    own = np.arange(topics * each).reshape(topics, each)
    common = rng.permuted(np.tile(len(words) + np.arange(len(shared)), (topics, 1)), axis=1)
    # Shared words stay out of the first ten ranks, by which a topic is recognised.
    ranked = np.hstack([own[:, :10], common[:, :5], own[:, 10:], common[:, 5:]]).astype(np.int32)
    chances = 1 / (np.arange(ranked.shape[1]) + 4)
    names = [*THEMES, *(_made_up(topic * each) for topic in range(len(THEMES), topics))][:topics]
    return Lexicon(names, pl.Series(words + shared), ranked, chances / chances.sum())


def _made_up(number: int) -> str:
    """A pronounceable word of its own for each number. The ending keeps it from being a real one."""
    word = ""
    while number or len(word) < 4:
        number, digit = divmod(number, len(SYLLABLES))
        word += SYLLABLES[digit]
    return word + "q"
