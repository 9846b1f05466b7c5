import bz2
import gzip
import json
import lzma
import zipfile
from datetime import datetime
from importlib import import_module

import polars as pl
import pytest

from swaymap import SwaymapError, read
from swaymap.network.health import require_ties
from swaymap.readers import markup, sources
from tests.readers import samples as s


def links_by(network, column):
    label = dict(network.documents.select("id", pl.col(column).alias("label")).rows())
    return {(label[source], label[target]) for source, target in network.links.select("source", "target").rows()}


@pytest.mark.parametrize("name", s.SCHOLARLY)
def test_scholarly_exports_give_the_same_network(save, name):
    network = read(save(s.SCHOLARLY[name]))
    assert links_by(network, "title") == {(s.SECOND, s.FIRST), (s.THIRD, s.FIRST), (s.THIRD, s.SECOND)}
    documents = network.documents.sort("time")
    assert documents["time"].dt.year().to_list() == [2010, 2012, 2015]
    surname = {user: name.split()[-1] for user, name in network.users.select("user", "name").rows()}
    assert len(surname) == 3
    assert [[surname[a] for a in authors] for authors in documents["authors"]] == [
        ["Alpha"],
        ["Beta", "Alpha"],
        ["Gamma"],
    ]
    assert documents["text"][0].replace('"', "").removesuffix(".") in (s.FIRST, f"{s.FIRST}\n\nWater meets water")
    assert documents["text"][1] == s.SECOND


@pytest.mark.parametrize("name", s.SOCIAL)
def test_social_exports_give_the_authors_own_public_words(save, name):
    network = read(save(s.SOCIAL[name]))
    assert sorted(network.documents["text"]) == [s.ANSWERED, s.ASKED]
    assert links_by(network, "text") == {(s.ANSWERED, s.ASKED)}
    assert network.links["kind"].to_list() == ["reply"]
    assert len(network.users) == 2
    assert network.documents["time"].dt.year().is_between(2001, 2023).sum() == 2


@pytest.mark.parametrize("name", ["openalex-lines", "wos", "scopus-2023", "mbox", "stack-exchange"])
@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_windows_encodings_and_line_ends(save, name, encoding):
    text = (s.SCHOLARLY | s.SOCIAL)[name].lstrip("\ufeff")
    assert read(save(text.replace("\n", "\r\n"), "windows", encoding)).documents.equals(read(save(text)).documents)


@pytest.mark.parametrize("codec", [gzip, bz2, lzma, import_module(sources._ZSTD)])
def test_compression_is_recognised_by_content(save, codec):
    packed = codec.compress(s.WOS.encode())
    assert len(read(save(packed)).links) == 3
    with pytest.raises(SwaymapError, match="cut short"):
        read(save(packed[:-20]))


def test_a_zip_or_folder_of_exports_names_what_it_passes_over(save, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in {"a/works.txt": s.WOS, "README.txt": "Hello, world\nBye\n", "__MACOSX/._works": "x"}.items():
            archive.writestr(name, text)
            save(text, f"folder/{name}")
    for path in ("all.zip", "folder"):
        network = read(tmp_path / path)
        assert len(network.links) == 3
        assert network.notes["other files and sheets, not read: README.txt"] == 1


def test_a_damaged_export_in_a_folder_is_not_passed_over(save, tmp_path):
    save(s.WOS, "a.txt")
    save(s.WOS[:-30], "b.txt")
    with pytest.raises(SwaymapError, match=r"b\.txt, line 31: .*cut short"):
        read(tmp_path)


def test_a_ragged_export_is_refused_by_row(save):
    with pytest.raises(SwaymapError, match="row 3: 12 cells under a header of 11"):
        read(save(s.scopus(2022).replace(",2012,", ",2012,,")))


def test_a_record_of_the_wrong_shape_is_refused_by_line(save):
    with pytest.raises(SwaymapError, match=r"line 2: this is not a valid OpenAlex record"):
        read(save(s.lines(s.WORKS[0], s.WORKS[1] | {"authorships": 7})))


def test_json_that_only_resembles_an_export_is_refused(save):
    with pytest.raises(SwaymapError, match="no column 'id'"):
        read(save('{"feed": [{"post": []}]}'))


def test_unresolved_authors_do_not_become_one_person(save):
    works = [
        s.work(n, f"Work {n}", 2000, [(9999999999, "NULL AUTHOR_ID"), (None, "Unknown"), (None, None)]) for n in (1, 2)
    ]
    works[0]["authorships"][0]["raw_author_name"] = "Di Delta"
    assert read(save(s.lines(*works))).documents["authors"].to_list() == [["Di Delta"], []]


def test_retweets_take_the_originals_text_or_name_its_author(save):
    absent = s.tweet_v2(3, "c", "RT @zed: cut sho…", retweeted=9) | {
        "entities": {"mentions": [{"id": "z", "username": "zed"}]}
    }
    network = read(
        save(s.lines(s.tweet_v2(1, "a", "In full"), s.tweet_v2(2, "b", "RT @ann: In f…", retweeted=1), absent))
    )
    assert network.documents.select("text", "kind").rows() == [
        ("In full", "post"),
        ("In full", "retweet"),
        ("cut sho…", "retweet"),
    ]
    assert network.mentions.rows() == [("3", "z", "retweet")]
    assert "zed" in network.users["name"]


def test_a_retweet_does_not_bring_back_a_deleted_post(save):
    original = s.tweet(1, "ann", "secret")
    retweet = s.tweet(2, "bo", "RT @ann: secret", retweeted_status=original)
    network = read(save(s.lines(retweet, s.tweet(3, "cy", "Stays"), {"delete": {"status": {"id_str": "1"}}})))
    assert network.documents["text"].to_list() == ["Stays"]


def test_jetstream_likes_and_follows_stand_until_taken_back(save):
    liked = {"uri": s.sky_uri("ann", "1")}
    events = [
        s.sky_event("ann", "1", text="Hello"),
        s.sky_event("bo", "2", "feed.like", subject=liked),
        s.sky_event("cy", "3", "feed.like", subject=liked),
        s.sky_event("cy", "3", "feed.like"),
        s.sky_event("bo", "4", "graph.follow", subject="did:plc:ann"),
    ]
    network = read(save(s.lines(*events)))
    assert network.actions.rows() == [("did:plc:bo", liked["uri"], datetime(2023, 5, 24, 20, 17))]
    assert network.follows.rows() == [("did:plc:bo", "did:plc:ann")]


def test_a_bluesky_repost_is_the_reposters_action(save):
    reason = {"by": {"did": "did:plc:bo", "handle": "bo"}, "indexedAt": "2024-01-01T00:00:00Z"}
    network = read(save(json.dumps({"feed": [{"post": s.sky_view("ann", "1", "Hello"), "reason": reason}]})))
    assert network.documents["authors"].to_list() == [["did:plc:ann"]]
    assert network.actions["user"].to_list() == ["did:plc:bo"]


def test_two_sites_with_the_same_ids_are_not_mixed(save):
    posts = s.SOCIAL["stack-exchange"]
    with pytest.raises(SwaymapError, match="Different posts have the id '1'"):
        read(save(posts, "a.xml"), save(posts.replace('"7"', '"9"').replace("2014", "2015"), "b.xml"))


def test_mail_is_read_in_its_own_charset_and_from_its_real_sender(save):
    headers = "Content-Type: text/plain; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n"
    first = s.mail(1, '"Ann Alpha via List" <list@example.org>', "Caf=E9\nFrom here on\n>From there", headers)
    second = s.mail(
        2,
        '"Bo Beta via List" <list@example.org>',
        "Yes",
        "Reply-To: bo@example.org\nReferences: <0@x> <1@example.org>\n",
    )
    network = read(save(first + second))
    assert network.documents["text"][0] == "Café\nFrom here on\nFrom there"
    assert network.users.select("user", "name").rows() == [("ann alpha", "Ann Alpha"), ("bo@example.org", "Bo Beta")]
    assert len(network.links) == 1


def test_half_an_emoji_and_nan_do_not_stop_a_dump(save):
    text = s.lines(s.comment("a", "ann", "Hi", "t3_x"), s.comment("b", "bo", "Cut \ud83d", "t1_a", score=float("nan")))
    assert read(save(text)).documents["text"].to_list() == ["Hi", "Cut \ufffd"]


@pytest.mark.parametrize(
    ("abstract", "kept"),
    [
        ("It works. Copyright © 2020 Example Ltd. All rights reserved.", "It works."),
        ("It works. Crown Copyright (C) 2009 Published by Example B.V.", "It works."),
        ("© 2016 Example Press.We show that " + "it works " * 20, "We show that " + "it works " * 20),
        ("We test (a) one, (b) two and (c) 2000 samples.", None),
        ("Copyright law shapes music. Published work suffers.", None),
        ("Abstract interpretation is sound.", None),
    ],
)
def test_only_notices_are_cut_from_abstracts(abstract, kept):
    assert markup.without_notices(pl.Series([abstract]))[0] == (kept or abstract).strip()


def test_comparisons_are_not_taken_for_markup():
    assert markup.without_html(pl.Series(["if a<b and c>d, H<sub>2</sub>O"]))[0] == "if a<b and c>d, H2O"


def test_an_export_without_references_says_which_option_was_missed(save):
    with pytest.raises(SwaymapError, match="Full Record and Cited References"):
        require_ties(read(save(s.WOS.replace("\nCR ", "\nXX "))))
