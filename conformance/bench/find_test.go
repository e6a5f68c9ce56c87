//go:build bench

package bench_test

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"airlock/conformance/lab"
)

// manual says where a manual's own markup defines a name. None of it passes through the converter.
type manual struct {
	pages string
	// signatures selects each definition's signature, and name gives the name that it defines.
	signatures string
	name       func(signature *html.Node) string
	// descriptions selects the elements after a signature that may start its description.
	descriptions string
}

var (
	pythonManual = manual{
		pages: "python3.11/html/library/*.html", signatures: "dl.py > dt[id]", descriptions: "dd",
		name: func(signature *html.Node) string {
			return signature.Attr[slices.IndexFunc(signature.Attr, func(a html.Attribute) bool { return a.Key == "id" })].Val
		},
	}
	postgresManual = manual{
		pages: "postgresql-doc-15/html/*.html", descriptions: "dd, p:not(.func_signature)",
		signatures: "p.func_signature:has(code.function), dt:has(span.term > code.function), dt:has(span.term > code.varname)",
		name:       func(signature *html.Node) string { return textOf(first(signature, "code.function, code.varname")) },
	}
	nodeManual = manual{
		pages: "nodejs/api/*.html", descriptions: "p",
		signatures: "h3:has(code:first-child), h4:has(code:first-child), h5:has(code:first-child)",
		name: func(signature *html.Node) string {
			name, _, isCall := strings.Cut(textOf(first(signature, "code")), "(")
			if !isCall || strings.ContainsAny(name, " [") {
				return ""
			}
			return name
		},
	}
)

// definition is a name on a page, with the letters of the signature and of the start of the description for each of its forms.
type definition struct {
	page, name string
	forms      [][2]string
}

func first(node *html.Node, selector string) *html.Node {
	return cascadia.MustCompile(selector).MatchFirst(node)
}

func textOf(node *html.Node) string {
	var text strings.Builder
	for inner := range node.Descendants() {
		if inner.Type == html.TextNode {
			text.WriteString(inner.Data)
		}
	}
	return strings.TrimSpace(text.String())
}

var addresses = regexp.MustCompile(`\]\((\\.|[^)\\])*\)|` + "```\\w+")

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return -1
	}, text)
}

func manualsDir(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(os.Getenv("AIRLOCK_DEV"), "manuals", "usr", "share", "doc")
	if _, err := os.Stat(dir); err != nil {
		lab.Missing(t, "the manuals that conformance/bench/install-manuals unpacks")
	}
	return dir
}

// definitions lists those of the pages that are far too long to be returned whole.
func (m manual) definitions(t *testing.T) (all []definition) {
	const longPage, descriptionLetters = 12_000, 60
	signatures, descriptions := cascadia.MustCompile(m.signatures), cascadia.MustCompile(m.descriptions)
	paths, err := filepath.Glob(filepath.Join(manualsDir(t), m.pages))
	lab.Check(t, err)
	for _, path := range paths {
		source, err := os.ReadFile(path)
		lab.Check(t, err)
		if len(source) < longPage || len(source) > largestPage {
			continue
		}
		root, err := html.Parse(bytes.NewReader(source))
		lab.Check(t, err)
		if len(letters(textOf(root))) < longPage {
			continue
		}
		forms := map[string][][2]string{}
		for _, signature := range signatures.MatchAll(root) {
			next := signature.NextSibling
			for next != nil && !descriptions.Match(next) {
				next = next.NextSibling
			}
			if name := m.name(signature); name != "" && next != nil {
				description := []rune(letters(textOf(next)))
				start := string(description[:min(len(description), descriptionLetters)])
				forms[name] = append(forms[name], [2]string{letters(textOf(signature)), start})
			}
		}
		for _, name := range slices.Sorted(maps.Keys(forms)) {
			all = append(all, definition{strings.TrimPrefix(path, manualsDir(t)), name, forms[name]})
		}
	}
	return all
}

func (d definition) isIn(markdown string) bool {
	text := letters(addresses.ReplaceAllString(markdown, ""))
	return slices.ContainsFunc(d.forms, func(form [2]string) bool {
		_, after, found := strings.Cut(text, form[0])
		return found && strings.Contains(after, form[1])
	})
}

// isHeldOut splits by page, so that no page was seen while the ranking was tuned.
func (d definition) isHeldOut() bool { return sha256.Sum256([]byte(filepath.Base(d.page)))[0]&1 == 1 }

func draw(all []definition, keep func(definition) bool) []definition {
	const names, seed = 100, 1
	kept := slices.DeleteFunc(slices.Clone(all), func(d definition) bool { return !keep(d) })
	rand.New(rand.NewPCG(seed, seed)).Shuffle(len(kept), func(i, j int) { kept[i], kept[j] = kept[j], kept[i] })
	drawn := kept[:min(len(kept), names)]
	slices.SortStableFunc(drawn, func(a, b definition) int { return cmp.Compare(a.page, b.page) })
	return drawn
}

// findNames asks for API names, each on its own page and with no other argument.
func findNames(t *testing.T, figures *table) {
	lab.NewSite(t, "docs.test", http.FileServer(http.Dir(manualsDir(t))))
	session := lab.NewHome(t, nil).Serve(t, nil)
	t.Run("questions", func(t *testing.T) { findAnswers(t, session, figures) })
	python, postgres := pythonManual.definitions(t), postgresManual.definitions(t)
	isTuning := func(d definition) bool { return !d.isHeldOut() }
	for _, set := range []struct {
		name, title string
		names       func() []definition
	}{
		{"tuning", "Python and PostgreSQL, pages tuned on", func() []definition {
			return append(draw(python, isTuning), draw(postgres, isTuning)...)
		}},
		{"held-out", "Python and PostgreSQL, held-out pages", func() []definition {
			return append(draw(python, definition.isHeldOut), draw(postgres, definition.isHeldOut)...)
		}},
		{"other", "Node.js, a third manual", func() []definition {
			return draw(nodeManual.definitions(t), func(definition) bool { return true })
		}},
	} {
		t.Run(set.name, func(t *testing.T) {
			names := set.names()
			var found, foundFirst, longest float64
			for _, d := range names {
				result := session.NetFetch(t, "https://docs.test"+d.page, lab.Object{"find": d.name})
				body := result.Fetched(t).Body
				best, _, _ := strings.Cut(body, "\n\n[offset ")
				longest = max(longest, float64(utf8.RuneCountInString(result.Text)))
				switch {
				case d.isIn(best):
					found, foundFirst = found+1, foundFirst+1
				case d.isIn(body):
					found++
					t.Logf("not first: %s in %s", d.name, d.page)
				default:
					t.Logf("missed: %s in %s", d.name, d.page)
				}
			}
			count := float64(len(names))
			figures.atLeast(fmt.Sprintf("find gives the definition, %d names: %s", len(names), set.title), "%.1f%%", 100*found/count, 95)
			figures.note("  as its first passage", "%.1f%%", 100*foundFirst/count)
			figures.atMost("  longest result", "%.0f characters", longest, 4000)
		})
	}
}
