package hostfuncs

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"testing"

	"airlock/shared/abi"
	"airlock/shared/weburl"
)

// FuzzResponse gives a server's bytes to all that reads them natively: cookies, file names, sniffing and compression.
func FuzzResponse(f *testing.F) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(packer, "%PDF-1.7")
	_ = packer.Close()
	f.Add("Content-Encoding: gzip\r\nContent-Type: text/plain\r\n\r\n" + packed.String())
	f.Add("Content-Encoding: zstd, br, deflate\r\nSet-Cookie: a=1; Domain=.test; Max-Age=-1\r\n\r\nabc")
	f.Add("Content-Disposition: attachment; filename*=UTF-8''a.ipynb\r\nLink: </b>; rel=next\r\n\r\n{")
	f.Add("Content-Type: text/xml\r\nSet-Cookie: a=\"b c\"\r\n\r\n<?xml?><!-- a --><rss>")
	from, err := weburl.Parse("https://a.test/a")
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, sent string) {
		const limit = 2 * sniffBytes
		head, err := http.ReadResponse(bufio.NewReader(bytes.NewBufferString("HTTP/1.1 200 OK\r\n"+sent)), nil)
		if err != nil {
			return
		}
		defer head.Body.Close()
		r := &response{Response: head, limit: limit, done: func() {}}
		r.head = abi.Response{Status: head.StatusCode, ContentType: head.Header.Get("Content-Type")}
		reading := &Reading{Types: []string{abi.TypePDF}}
		reading.describe(t.Context(), from, r)
		if r.head.Document != "" && r.head.Document != abi.TypePDF {
			t.Errorf("%q was not granted", r.head.Document)
		}
		download, err := (&use{Call: &Call{response: r}}).download(t.Context(), limit)
		if err == nil && len(download.Data) > limit {
			t.Errorf("%d bytes are over the limit", len(download.Data))
		}
	})
}
