"""Small exports in every format, all made up. The scholarly ones hold the same three papers."""

import csv
import io
import json

FIRST = "Tidal mixing in shallow coastal lagoons of the north"
SECOND = "Salinity fronts: a survey of measurement methods"
THIRD = "Sediment transport under storm conditions revisited"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def delimited(*rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def work(number, title, year, authors, cites=(), **more):
    return {
        "id": f"https://openalex.org/W{number}",
        "doi": f"https://doi.org/10.5555/P{number}",
        "title": title,
        "publication_date": f"{year}-03-01",
        "authorships": [
            {"author": {"id": id and f"https://openalex.org/A{id}", "display_name": name}} for id, name in authors
        ],
        "referenced_works": [f"https://openalex.org/W{other}" for other in cites],
        **more,
    }


WORKS = [
    work(1, FIRST, 2010, [(1, "Ann Alpha")], abstract_inverted_index={"Water": [0], "meets": [1], "water": [2]}),
    work(2, SECOND, 2012, [(2, "Bo Beta"), (1, "Ann Alpha")], [1, 99]),
    work(3, THIRD, 2015, [(3, "Cy Gamma")], [1, 2, 3]),
]

WOS = f"""FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Alpha, A
AF Alpha, Ann
TI {FIRST[:23]}
   {FIRST[24:]}
AB Water meets water. (C) 2010 Example Press. All rights reserved.
C1 [Alpha, Ann] Lagoon Univ, Dept Tides, Northtown.
PY 2010
VL 7
BP 101
DI 10.5555/p1
UT WOS:1
ER

PT J
AU Beta, B
   Alpha, A
AF Beta, Bo
   Alpha, A.
TI {SECOND}
CR Alpha A, 2010, J TIDES, V7, P101, DOI [10.5555/P1, DOI 10.5555/p1]
   [Anonymous], 1999, ELSEWHERE
PY 2012
VL 9
BP 55
UT WOS:2
ER

PT J
AU Gamma, C
AF Gamma, Cy
TI {THIRD}
CR Alpha, A, 2010, J TIDES, V7, P101
   Beta B, 2012, J TIDES, V9, P55
PY 2015
DI 10.5555/p3
UT WOS:3
ER

EF
"""

WOS_TABS = "\n".join(
    [
        "PT\tAU\tAF\tTI\tAB\tCR\tPY\tVL\tBP\tDI\tUT",
        f'J\tAlpha, A\tAlpha, Ann\t{FIRST}\t"Water" meets water.\t\t2010\t7\t101\t10.5555/p1\tWOS:1\t',
        f"J\tBeta, B; Alpha, A\tBeta, Bo; Alpha, Ann\t{SECOND}\t\tX Y, 2010, DOI 10.5555/P1\t2012\t9\t55\t\tWOS:2\t",
        f"J\tGamma, C\tGamma, Cy\t{THIRD}\t\tAlpha A, 2010, J, V7, P101; Beta B, 2012, J, V9, P55\t2015\t\t\t\tWOS:3\t",
    ]
)


def scopus(layout):
    old = layout <= 2022
    between = "; " if layout == 2025 else ", "
    first, second = (
        (
            f"Alpha, A., {FIRST} (2010) J. Tides, 7 (2), pp. 101-110",
            "Beta, B., Alpha, A., (2012) J. Tides, 9, pp. 55-60",
        )
        if old
        else (f"Alpha A., {FIRST}, J. Tides, (2010)", f"Beta B.{between}Alpha A., J. Tides, 9, 1, pp. 55-60, (2012)")
    )
    columns = {
        "Authors": ["Alpha, A.", "Beta, B., Alpha, A.", "Gamma, C."]
        if layout == 2016
        else ["Alpha A.", "Beta B., Alpha A." if old else "Beta B.; Alpha A.", "Gamma C."],
        "Title": [FIRST, SECOND, THIRD],
        "Year": [2010, 2012, 2015],
        "Source title": ["J. Tides"] * 3,
        "Volume": [7, 9, ""],
        "Page start": [101, 55, ""],
        "DOI": ["10.5555/P1", "", ""],
        "Abstract": ["Water meets water. © 2010 Example Press.", "[No abstract available]", ""],
        "References": ["", first, f"{first}; {second}"],
        "EID": ["2-s2.0-1", "2-s2.0-2", "2-s2.0-3"],
    }
    if layout > 2016:
        columns["Author(s) ID"] = ["11;", "12;11;", "13;"] if old else ["11", "12; 11", "13"]
    if not old:
        columns["Author full names"] = ["Alpha, Ann (11)", "Beta, Bo (12); Alpha, Ann (11)", "Gamma, Cy (13)"]
    return delimited(columns, *zip(*columns.values(), strict=True))


def scholar(id, title, year, authors, **more):
    return {
        "paperId": id,
        "title": title,
        "year": year,
        "authors": [{"authorId": a[0], "name": a} for a in authors],
        **more,
    }


def dblp(id, title, year, authors, references):
    people = [{"id": ord(name[0]), "name": name} for name in authors]
    return {"id": id, "title": title, "year": year, "authors": people, "n_citation": 0, "references": references}


SCHOLARLY = {
    "openalex-page": json.dumps({"meta": {"count": 3}, "results": WORKS}, indent=1),
    "openalex-lines": lines(*WORKS),
    "openalex-csv": delimited(
        [
            "id",
            "display_name",
            "publication_year",
            "authorships.author.id",
            "authorships.author.display_name",
            "referenced_works",
        ],
        ["W1", FIRST, 2010, "A1", "Ann Alpha", ""],
        ["W2", SECOND, 2012, "|A1", "Bo Beta|Ann Alpha", "W1|W99"],
        ["W3", THIRD, 2015, "A3", "Cy Gamma", "W1|W2"],
    ),
    "wos": WOS,
    "wos-tabs": WOS_TABS,
    **{f"scopus-{layout}": scopus(layout) for layout in (2016, 2022, 2023, 2025)},
    "lens": delimited(
        ["Lens ID", "Title", "Date Published", "Publication Year", "Author/s", "References"],
        ["000-1", FIRST, "2010-05-01", 2010, "Ann Alpha", ""],
        ["000-2", SECOND, "", 2012, "null Beta; Ann Alpha", "000-1; 000-9"],
        ["000-3", THIRD, "", 2015, "Cy Gamma", "000-1; 000-2"],
    ),
    "dimensions": "About the data: exported today\n"
    + delimited(
        ["Publication ID", "DOI", "Title", "PubYear", "Authors", "Cited references"],
        ["pub.1", "10.5555/p1", FIRST, 2010, "Alpha, Ann", ""],
        ["pub.2", "10.5555/p2", SECOND, 2012, "Beta, Bo; Alpha, Ann", "[Alpha]|[]|J|2010||||10.5555/p1|pub.1|3"],
        ["pub.3", "", THIRD, 2015, "Gamma, Cy", "[A]|[]|J|2010||||10.5555/p1;[B; A]|[]|J|2012||||10.5555/p2"],
    ),
    "semantic-scholar": json.dumps(
        scholar(
            "s1",
            FIRST,
            2010,
            ["Ann Alpha"],
            references=[{"paperId": None, "title": "Unmatched"}],
            citations=[
                scholar("s2", SECOND, 2012, ["Bo Beta", "Ann Alpha"]),
                scholar("s3", THIRD, 2015, ["Cy Gamma"], references=[{"paperId": "s2"}]),
            ],
        )
    ),
    "aminer-text": f"3\n#*{FIRST}\n#@Ann Alpha\n#year2010\n#confTides\n#citation2\n#index1\n#% \n#!\n  \n"
    f"#*{SECOND}\n#@Bo Beta,Ann Alpha\n#t2012\n#index2\n#%1\n\n#*{THIRD}\n#@Cy Gamma\n#t2015\n#index3\n#%1\n#%2\n",
    "aminer-v12": "[\n"
    + ",".join(
        lines(record)
        for record in (
            dblp(1, FIRST, 2010, ["Ann Alpha"], []),
            dblp(2, SECOND, 2012, ["Bo Beta", "Ann Alpha"], [1]),
            dblp(3, THIRD, 2015, ["Cy Gamma"], [1, 2]),
        )
    )
    + "]\n",
    "table": delimited(
        ["Paper ID", "Title", "Abstract", "Year", "Author", "DOI", "Refs"],
        ["1", FIRST, "Water meets water.", 2010, "Ann Alpha", "10.5555/p1", ""],
        ["2", SECOND, "", 2012, "Bo Beta; Ann Alpha", "", "https://doi.org/10.5555/P1"],
        ["3", THIRD, "", 2015, "Cy Gamma", "", "1, 2"],
    ),
}


def tweet(id, user, text, **more):
    time = f"Wed May 24 20:17:0{id} +0000 2017"
    return {
        "id_str": str(id),
        "user": {"id_str": user[0], "screen_name": user, **more.pop("account", {})},
        "text": text,
        "created_at": time,
        **more,
    }


def tweet_v2(id, user, text, **references):
    others = [{"type": kind, "id": str(other)} for kind, other in references.items()]
    return {
        "id": str(id),
        "author_id": user,
        "text": text,
        "created_at": "2017-05-24T20:17:00.000Z",
        "referenced_tweets": others,
    }


def sky_uri(user, key, collection="feed.post"):
    return f"at://did:plc:{user}/app.bsky.{collection}/{key}"


def sky_view(user, key, text, **content):
    record = {"text": text, "createdAt": "2023-05-24T20:17:00.12345678Z", **content}
    return {"uri": sky_uri(user, key), "author": {"did": f"did:plc:{user}", "handle": user}, "record": record}


def sky_event(user, key, collection="feed.post", **record):
    commit = {"collection": f"app.bsky.{collection}", "rkey": key, "operation": "create" if record else "delete"}
    return {
        "did": f"did:plc:{user}",
        "time_us": 1684959420000000,
        "kind": "commit",
        "commit": commit | {"record": record},
    }


def status(id, user, content, **more):
    account = {"id": user, "acct": user, "url": f"https://social.example/@{user}"}
    return {
        "id": str(id),
        "uri": f"https://social.example/{id}",
        "account": account,
        "content": content,
        "created_at": "2022-11-06T03:36:44.808Z",
        **more,
    }


def comment(id, author, body, parent, **more):
    return {
        "id": id,
        "author": author,
        "body": body,
        "parent_id": parent,
        "link_id": "t3_a",
        "created_utc": "1520550110",
        **more,
    }


def mail(id, sender, body, headers=""):
    separator = "From someone at example.org  Thu Nov  1 11:19:12 2001"
    return f"{separator}\nFrom: {sender}\nMessage-ID: <{id}@example.org>\n{headers}\n{body}\n\n"


ASKED, ANSWERED = "Tea & biscuits?", "Always tea."
_SKY_REPLY = {"parent": {"uri": sky_uri("ann", "1")}}

# In each, Ann asks, Bo answers, and whatever says "secret" is private or deleted.
SOCIAL = {
    "twitter-v1": lines(
        tweet(1, "ann", "Tea &amp; bis…", extended_tweet={"full_text": "Tea &amp; biscuits?"}),
        tweet(2, "bo", ANSWERED, in_reply_to_status_id_str="1"),
        tweet(3, "cy", "secret", account={"protected": True}),
        tweet(4, "bo", "secret"),
        {"delete": {"status": {"id_str": "4"}}},
    ),
    "twitter-v2": lines(
        {
            "data": [tweet_v2(2, "b", ANSWERED, replied_to=1)],
            "includes": {
                "tweets": [tweet_v2(1, "a", "Tea…") | {"note_tweet": {"text": "Tea &amp; biscuits?"}}],
                "users": [
                    {"id": "a", "username": "ann"},
                    {"id": "b", "username": "bo"},
                    {"id": "z", "username": "zed"},
                ],
            },
        }
    ),
    "bluesky-feed": json.dumps(
        {
            "feed": [
                {
                    "post": sky_view("bo", "2", ANSWERED, reply=_SKY_REPLY),
                    "reply": {
                        "parent": sky_view("ann", "1", ASKED),
                        "root": {"uri": sky_uri("cy", "0"), "notFound": True},
                    },
                }
            ]
        }
    ),
    "bluesky-jetstream": lines(
        sky_event("ann", "1", text=ASKED, createdAt="2099-01-01T00:00:00Z"),
        sky_event("bo", "2", text=ANSWERED, reply=_SKY_REPLY),
        sky_event("cy", "3", text="secret"),
        sky_event("cy", "3"),
    ),
    "mastodon": json.dumps(
        [
            status(1, "ann", "<p>Tea &amp; <b>biscuits</b>?</p>"),
            status(
                2,
                "bo",
                f"<blockquote>Tea<blockquote>and</blockquote>more</blockquote><p>{ANSWERED}</p>",
                in_reply_to_id="1",
            ),
            status(3, "cy", "secret", visibility="direct", in_reply_to_id="1"),
        ]
    ),
    "reddit": lines(
        {"id": "a", "author": "ann", "title": "Tea &amp; biscuits?", "selftext": "", "created_utc": 1520550000},
        comment("b", "bo", "&gt; Tea and biscuits?\n\nAlways [tea](https://example.org/tea).", "t3_a"),
        comment("c", "[deleted]", "[removed]", "t1_b"),
        comment("d", "cy", "secret", "t1_b", _meta={"was_deleted_later": True}),
    ),
    "stack-exchange": """\ufeff<?xml version="1.0" encoding="utf-8"?>
<posts>
  <row Id="1" PostTypeId="1" CreationDate="2014-01-21T20:26:05.383"
    Title="Tea &amp; biscuits?" Body="" OwnerUserId="7" />
  <row Id="2" PostTypeId="2" ParentId="1" CreationDate="2014-01-22T08:00:00"
    Body="&lt;p&gt;Always tea.&lt;/p&gt;" OwnerUserId="8" />
  <row Id="3" PostTypeId="5" Body="A tag's wiki" OwnerUserId="-1" />
</posts>""",
    "mbox": mail(1, "ann at example.org (Ann Alpha)", "", "Subject: [List] =?utf-8?q?Tea_=26_biscuits=3F?=\n")
    + mail(
        2,
        "Bo Beta <BO@example.org>",
        f"On 1 Nov 2001, Ann Alpha\n<ann@example.org> wrote:\n> {ASKED}\n\n{ANSWERED}\n\n-- \nFrom the desk of Bo",
        f"Subject: Re: {ASKED}\nIn-Reply-To: 1@example.org\n",
    ),
}
