// Package wcxb reads the development pages of the Web Content Extraction Benchmark, split by site into
// those that the converter learns from and those that are held out to score it.
package wcxb

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"io"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/net/publicsuffix"

	"airlock/conformance/testkit"
)

// Page is a page with what the benchmark knows of it.
type Page struct {
	// Name is the file name of the page and of its record, without the ending.
	Name, URL, Type string
	// Site is the registrable domain.
	Site string
	// Reference is the page's main content, as plain text.
	Reference string
}

// HeldOut is true for a third of all sites.
func (p Page) HeldOut() bool { return sha256.Sum256([]byte(p.Site))[31]%3 == 0 }

// Pages lists all pages, in the order of their names.
func Pages(tb testing.TB) (pages []Page) {
	tb.Helper()
	records, err := filepath.Glob(filepath.Join(testkit.Root(tb), "../shared/data/wcxb/ground-truth/*.json"))
	if err != nil || len(records) == 0 {
		testkit.Missing(tb, "../shared/data/wcxb is missing")
	}
	for _, path := range records {
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		var record struct {
			URL      string
			Internal struct {
				PageType struct{ Primary string } `json:"page_type"`
			} `json:"_internal"`
			Truth struct {
				Content string `json:"main_content"`
			} `json:"ground_truth"`
		}
		check(tb, json.Unmarshal(testkit.Data(tb, "wcxb/ground-truth/"+name+".json"), &record))
		address, err := url.Parse(record.URL)
		check(tb, err)
		site, err := publicsuffix.EffectiveTLDPlusOne(address.Hostname())
		if err != nil {
			site = address.Hostname() // it is a public suffix itself
		}
		pages = append(pages, Page{name, record.URL, record.Internal.PageType.Primary, site, record.Truth.Content})
	}
	return pages
}

// HTML reads the page, which is UTF-8.
func (p Page) HTML(tb testing.TB) []byte {
	tb.Helper()
	packed, err := gzip.NewReader(bytes.NewReader(testkit.Data(tb, "wcxb/html/"+p.Name+".html.gz")))
	check(tb, err)
	html, err := io.ReadAll(packed)
	check(tb, err)
	return html
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
