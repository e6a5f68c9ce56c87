package browser

import (
	"testing"
	"unicode/utf8"
)

func FuzzCharset(f *testing.F) {
	f.Add([]byte("<meta charset=gbk>\xd5\xc5"), "text/html", "")
	f.Add([]byte("\xff\xfea\x00"), "text/csv; charset=x", "gb18030")
	f.Fuzz(func(t *testing.T, body []byte, contentType, given string) {
		text, name := decode(body, contentType, given)
		if !utf8.ValidString(text) || len(text) > 4*len(body) {
			t.Errorf("%q as %s gave %q", body, name, text)
		}
	})
}
