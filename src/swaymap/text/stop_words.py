"""Words that say nothing about a topic."""

import polars as pl

_FUNCTION_WORDS = """
a about above across after afterwards again against ago all almost along already also although always am among amongst
an and another any anybody anyhow anyone anything anyway anywhere are around as at away be became because become becomes
becoming been before behind being below beside besides between beyond both but by can cannot could did do does doing
done down during each either else elsewhere enough especially even ever every everybody everyone everything everywhere
except few fewer for from further furthermore had has have having he hence her here hereby herein hers herself him
himself his how however i if in indeed instead into is it its itself just least less let lets many may maybe me
meanwhile might mine more moreover most mostly much must my myself namely neither never nevertheless no nobody none
nonetheless nor not nothing now nowhere of off often on once one ones only onto or other others otherwise ought our ours
ourselves out over own per perhaps quite rather really respectively same several shall she should since so some somebody
somehow someone something sometimes somewhat somewhere still such than that the their theirs them themselves then there
thereby therefore therein these they this those though through throughout thus till to together too toward towards under
unless until up upon us various versus very via was we well were what whatever when whenever where whereas whereby
wherein wherever whether which whichever while whilst who whoever whom whose why will with within without would yet you
your yours yourself yourselves
"""
_CONTRACTIONS = """
ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't he'd he'll i'd i'll i'm i've isn't it'd it'll
mustn't she'd she'll shouldn't that'd that'll they'd they'll they're they've wasn't we'd we'll we're we've weren't
who'd who'll who've won't wouldn't y'all you'd you'll you're you've could've should've would've n't 'd 'll 'm 're 've
aren couldn didn doesn don dont hasn im isn ll re shouldn ve wasn wouldn gonna gotta wanna
"""
_FILLERS = """
able actually al amp cf eg et etc get gets getting got hello hey hi ie like made make makes making oh ok okay please
pp probably rt said say says seem seemed seems thank thanks use used uses using vs wrote yeah yes
"""
ENGLISH = frozenset((_FUNCTION_WORDS + _CONTRACTIONS + _FILLERS).split())

# Stray hits, such as "de Sitter" or a few quotations, reach 1% of the tokens of English corpora.
_LEAST_SHARE = 0.02
_LEAST_WORDS = 10


def stop_words_of(counts: pl.DataFrame) -> tuple[list[str], set[str]]:
    """The other languages in a table of `word` and `count`, and their stop words together with English's."""
    import stopwordsiso

    # The Malay list is of frequent nouns, and the Indonesian one serves both languages.
    lists = {language: stopwordsiso.stopwords(language) for language in sorted(stopwordsiso.langs() - {"ms"})}
    english = lists.pop("en") | ENGLISH
    words = counts.filter(pl.col("word").str.contains(r"\p{L}"))
    listed = words.filter(pl.col("word").is_in(list(set().union(*lists.values()) - english)))
    unexplained = dict(listed.filter(pl.col("word").str.len_bytes() > 1).select("word", "count").iter_rows())
    languages: list[str] = []
    found = set(ENGLISH)
    while True:
        hits = {name: [unexplained[word] for word in known & unexplained.keys()] for name, known in lists.items()}
        best = max(hits, key=lambda name: sum(hits[name]) * (len(hits[name]) >= _LEAST_WORDS))
        if len(hits[best]) < _LEAST_WORDS or sum(hits[best]) < _LEAST_SHARE * int(words["count"].sum()):
            return languages, found
        languages.append(best)
        found |= lists[best]
        unexplained = {word: count for word, count in unexplained.items() if word not in found}
