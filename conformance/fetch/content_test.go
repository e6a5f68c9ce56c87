package fetch_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"airlock/conformance/lab"
)

func TestCharsets(t *testing.T) {
	session := serve(t, nil)
	padding := strings.Repeat("a ", 1500)
	for _, row := range []struct{ name, contentType, body, want string }{
		{"meta", "text/html", "<meta charset=\"Shift_JIS\"><p>\x93\xFA\x96\x7B", "日本"},
		{"header", "text/plain; charset=gbk", "\xD6\xD0\xCE\xC4", "中文"},
		{"header over meta", "text/html; charset=utf-8", `<meta charset="gb2312"><p>中文`, "中文"},
		{"late UTF-8 in HTML", "text/html", "<p>" + padding + "naïve 中文", "naïve 中文"},
		{"late UTF-8 in JSON", "application/json", `["` + padding + `中文"]`, `中文"]`},
		{"UTF-16 with a mark", "text/plain", "\xFF\xFEh\x00\xE9\x00", "hé"},
		{"XML declaration", "application/xml", "<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?><a>caf\xE9</a>", "café"},
		{"invalid bytes", "text/plain; charset=utf-8", "a\xFFb", "a\uFFFDb"},
	} {
		t.Run(row.name, func(t *testing.T) {
			lab.NewSite(t, "a.test", lab.Page(row.contentType, row.body))
			lab.Contains(t, session.NetFetch(t, "http://a.test").Fetched(t).Body, row.want)
		})
	}
}

func TestOnlyTextLikeTypes(t *testing.T) {
	lab.NewSite(t, "a.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		lab.Page(r.URL.Path[1:], "words")(w, r)
	}))
	session := serve(t, nil)
	for _, kind := range []string{
		"text/csv", "TEXT/HTML", "application/xhtml+xml", "application/json", "application/xml",
		"application/problem+json", "application/atom+xml", "application/javascript", "application/yaml",
	} {
		lab.Contains(t, session.WebFetch(t, "https://a.test/"+kind).WebContent(t), "words")
	}
	for _, kind := range []string{"application/octet-stream", "application/x-sh", "application/toml", "video/mp2t", ""} {
		lab.Equal(t, kind, session.WebFetch(t, "https://a.test/"+kind).WebContent(t), "words")
	}
	for _, kind := range []string{"image/png", "application/zip"} {
		session.WebFetch(t, "https://a.test/"+kind).Fails(t, "WEB_UNSUPPORTED_CONTENT_TYPE", kind)
	}
}

// compress packs text as the named coding; "raw" is deflate without its zlib wrapper.
func compress(t *testing.T, coding, text string) string {
	t.Helper()
	var packed bytes.Buffer
	var writer io.WriteCloser
	var err error
	switch coding {
	case "gzip":
		writer = gzip.NewWriter(&packed)
	case "deflate":
		writer = zlib.NewWriter(&packed)
	case "raw":
		writer, err = flate.NewWriter(&packed, flate.DefaultCompression)
	case "br":
		writer = brotli.NewWriter(&packed)
	case "zstd":
		writer, err = zstd.NewWriter(&packed)
	}
	lab.Check(t, err)
	_, err = io.WriteString(writer, text)
	lab.Check(t, err)
	lab.Check(t, writer.Close())
	return packed.String()
}

func encoded(coding string, handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", coding)
		handler(w, r)
	}
}

func TestCompressedBodies(t *testing.T) {
	text := strings.Repeat("0123456789", 2000)
	session := serve(t, nil)
	for _, row := range []struct{ coding, body string }{
		{"gzip", compress(t, "gzip", text)},
		{"deflate", compress(t, "deflate", text)},
		{"deflate", compress(t, "raw", text)},
		{"br", compress(t, "br", text)},
		{"zstd", compress(t, "zstd", text)},
		{"GZIP, br", compress(t, "br", compress(t, "gzip", text))},
	} {
		t.Run(row.coding, func(t *testing.T) {
			lab.NewSite(t, "a.test", encoded(row.coding, lab.Page("text/plain", row.body)))
			for limit, truncated := range map[int]bool{len(text): false, len(text) - 1: true, 1000: true} {
				page := session.NetFetch(t, "https://a.test", lab.Object{"maxBytes": limit}).Fetched(t)
				lab.Equal(t, "the body", page.Body, text[:limit])
				lab.Equal(t, "truncated", page.Truncated, truncated)
			}
		})
	}
}

func TestMislabelledCompression(t *testing.T) {
	lab.NewSite(t, "a.test", routes{
		"/gzip": encoded("gzip", hello), "/lzma": encoded("lzma", hello), "/empty": encoded("gzip", lab.Page("text/plain", "")),
	})
	session := serve(t, nil)
	session.NetFetch(t, "https://a.test/gzip").Fails(t, "WEB_PROVIDER_ERROR", "compression")
	session.NetFetch(t, "https://a.test/lzma").Fails(t, "WEB_PROVIDER_ERROR", "lzma")
	lab.Equal(t, "the body", session.NetFetch(t, "https://a.test/empty").Fetched(t).Body, "")
}
