package markdown

import (
	"strings"
	"testing"
)

const declaration = `<meta property="og:type" content="article">`

var story = `<div class=story><h1>keepTitle</h1><div class=lead>keepLead by <a href=/me>keepAuthor</a></div>
	<div class=text>` + each(5, "<p>keepText% "+sentences(4)+"</p>") + `</div></div>`

// cards makes a group of teasers, whose words start with fate.
func cards(count int, fate string) string {
	return "<div>" + each(count, `<div><h3><a href="/t%">`+fate+`Headline% of another page</a></h3><p>`+fate+`Summary% `+sentences(2)+`</div>`) + "</div>"
}

var articleKinds = []pageKind{
	{"cards after a text that is not called an article", story + cards(3, "keep")},
	{"cards that outweigh their introduction", declaration + story + cards(20, "keep")},
	{"cards after a short introduction", declaration + `<div><h1>keepTitle</h1><p>` + sentences(3) + `</div>` + cards(2, "keep")},
	{"cards within the text", declaration + `<div>` + plainArticle + cards(3, "keep") + `</div>`},
	{"named teaser within the text", declaration + `<div>` + plainArticle + `<div class=teaser><a href=/t>dropHeadline of another page</a></div></div>`},
	{"links after the text", declaration + `<main>` + story + `<div>` + menu + `</div><div><a href=/pdf>keepReport as a file to print</a></div></main>`},
	{"sources after the text", declaration + `<main>` + story + `<ul class=sources>` + each(4, `<li><a href="/s%">keepSource%</a>`) + `</ul></main>`},
	{"the next page", declaration + `<main>` + story + `<div><a href=/1>1</a> <a rel=next href=/2>keepNext</a></div></main>`},
	{"named teaser in sentences", story + `<div class=related-story><p>dropSummary ` + sentences(2) + `</div><div class=author><p>keepBiography ` + sentences(2) + `</div>`},
	{"sidebar in sentences", `<main>` + story + `<div class=sidebar><p>dropAbout ` + sentences(2) + `<p><a href=/a>more about this site and its makers</a></div></main>`},
	{"comments and their form", declaration + story + `<div id=comments>` + cards(2, "drop") + `<div>dropThanks</div>
		<form><label>dropName</label><textarea></textarea></form></div>`},
	{"replies without a name", declaration + story + `<div>` + each(3, `<div><div><a href="/t#r%">keepDate% of this very reply</a></div>
		<p>keepReply% `+sentences(2)+`</div>`) + `<div>keepThanks</div></div>`},
	{"text in several blocks", declaration + `<h1>keepTitle</h1><div class="block one">` + each(3, "<p>"+sentences(4)) + `</div>` + cards(2, "keep") +
		`<div class="block two"><p>keepEnd ` + sentences(2) + `</div>`},
	{"notice before the title", declaration + `<div><p>keepNotice ` + sentences(9) + `</div><section><h1>keepTitle</h1>` + cards(2, "keep") + `</section>`},
	{"newsletter form", `<div>` + plainArticle + `<form><p>dropOffer ` + sentences(2) + `<input type=email></form></div>`},
	{"contact form", `<h1>keepTitle</h1><p>` + sentences(2) + `<form><label>keepName</label><textarea></textarea></form>`},
	{"form with content", plainArticle + `<form><textarea>keepSource ` + sentences(2) + `</textarea></form><form>keepSize <input type=number></form>`},
}

func TestMainKeepsTheTeasersThatTheFragmentNames(t *testing.T) {
	source := declaration + story + `<section id=more>` + cards(3, "keep") + `</section>`
	doc := Convert([]byte(source), Options{Main: true, Fragment: "more"})
	if strings.Count(doc.Text, "keepSummary") != 3 || doc.FragmentAt < 0 {
		t.Errorf("FragmentAt is %d in %q", doc.FragmentAt, doc.Text)
	}
}
