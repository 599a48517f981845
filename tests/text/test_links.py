import pytest

from filterd.text.compiled import kernel
from filterd.text.links import next_host
from filterd.text.reader import new_page, read_words
from filterd.training.train import reader_for
from tests import samples


@kernel
def first_host(chars, words, total):
    return next_host(chars, words, total, 0)[:]


@pytest.mark.parametrize(
    ("text", "host"),
    [
        ("pay at https://my-toll.pay.example/a.b now", "my toll pay example"),
        ("shop.example", "shop example"),
        ("请登录95000.example领取", "95000 example"),
        ("well-known, e.g. at 3.50 or 10.30pm. then go", ""),
        ("好的.明天见", ""),
        ("a.example-b", ""),
        ("", ""),
    ],
)
def test_a_host_is_words_joined_by_dots_and_hyphens_with_an_ending_of_letters(text, host):
    page = new_page()
    folded, words = read_words(reader_for(["好"]), text, page)
    first, last, _ = first_host(page.chars[: len(folded) + 2], page.words, len(words))
    assert words[first : last + 1] == host.split()


def test_the_sort_of_host_alone_can_tell_a_scam_from_its_notice():
    names = [a + b + c for a in "bdfgk" for b in ("al", "on", "ur") for c in ("ba", "to", "ni")]
    notice = "Your parcel is waiting, see {}.example".format
    rows = [("ham", notice(name)) for name in names]
    rows += [("spam", notice(f"{name}-{name[::-1]}")) for name in names]
    honest, scam = samples.trained_on(rows).model.score([notice("zyx"), notice("zyx-wq")])
    assert honest < 0.5 < scam
