package picture_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// secrets shows the session's cookie, TOKEN, and secrets that only a label or their look gives away, made of WORD.
const secrets = `<style>p, pre, dl { margin: 5px } input, select, textarea { width: 150px } .made::after { content: "TOKEN" }</style>
<p>Session <b>TOKEN</b></p><p><input type=password value=WORD> <input value=TOKEN> <input placeholder=TOKEN></p>
<p><select><option>TOKEN</select> <textarea rows=1>TOKEN</textarea> <label>API key <input value=WORD></label></p>
<p style="-webkit-text-security: disc">WORD</p><p><span class=made></span></p>
<dl><dt>Password<dd>a<i>WORD</i></dl><p>ghp_WORDWORDWORDWORD</p><pre><b>api_key</b> = <i>"WORDWORD"</i></pre>`

const pageOfSecrets = `<body style="display: grid; grid-template-columns: 1fr 1fr; height: 1500px; align-content: start">
<div><h1>PUBLIC</h1><button>Save</button>SECRETS</div>
<div><template shadowrootmode=open>SECRETS</template></div><div><template shadowrootmode=closed>SECRETS</template></div>
<iframe src=/frame width=560 height=260 style="padding: 9px; transform: scale(-0.9, 0.9)"></iframe>
<iframe src="http://elsewhere.test/?WORD" height=40></iframe><iframe src="http://sub.HOST/?WORD" height=40></iframe>
<script>scrollTo(0, 12)</script>`

const drawing = `<h1>Chart</h1><a href=/>Home</a> <button>Save</button><div style="height: 2000px"></div>
<button aria-label=Swatch style="width: 120px; height: 50px; border: 0; background: #00f"></button>`

func newVault(t *testing.T, host string) *app {
	a := newApp(t, host, lab.PublicIP())
	serve := func(html string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			word := r.FormValue("word")
			if word == "" {
				cookie, _ := r.Cookie("word")
				word = cookie.Value
			}
			token := "Zq8" + word + "x41Lm"
			http.SetCookie(w, &http.Cookie{Name: "sid", Value: token})
			http.SetCookie(w, &http.Cookie{Name: "word", Value: word})
			w.Header().Set("Cache-Control", "no-store")
			lab.Page("text/html", "<!doctype html>"+strings.NewReplacer("TOKEN", token, "WORD", codeOf(word), "HOST", host,
				"PUBLIC", r.FormValue("public")).Replace(strings.ReplaceAll(html, "SECRETS", secrets)))(w, r)
		}
	}
	a.Handle("/secrets", serve(pageOfSecrets))
	a.Handle("/frame", serve("SECRETS"))
	return a
}

// codeOf is a password that no cookie holds.
func codeOf(word string) string { return strings.ToUpper(word) + "7k" }

func decode(t *testing.T, result lab.Result) image.Image {
	t.Helper()
	picture, err := png.Decode(bytes.NewReader(result.OK(t).Image))
	if err != nil {
		t.Fatalf("%v: %s", err, result.Text)
	}
	if dir := os.Getenv("AIRLOCK_TEST_PICTURES"); dir != "" { // for a person to look at
		lab.Check(t, os.WriteFile(filepath.Join(dir, filepath.Base(t.Name())+".png"), result.Image, 0o600))
	}
	return picture
}

// differences is the part in which two pictures differ, other than in their labels: each load gives new refs.
func differences(a, b image.Image) (all image.Rectangle) {
	for y := range a.Bounds().Dy() {
		for x := range a.Bounds().Dx() {
			if a.At(x, y) != b.At(x, y) && !inLabel(a, x, y) && !inLabel(b, x, y) {
				all = all.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return all
}

// inLabel reports whether a pixel is a label's yellow, or black with that yellow above and below it.
func inLabel(picture image.Image, x, y int) bool {
	reaches := func(step int) bool {
		at := y
		for color.RGBAModel.Convert(picture.At(x, at)) == (color.RGBA{A: 0xff}) {
			at += step
		}
		return color.RGBAModel.Convert(picture.At(x, at)) == yellow
	}
	return reaches(-1) && reaches(1)
}

func count(picture image.Image, c color.RGBA) (pixels int) {
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if color.RGBAModel.Convert(picture.At(x, y)) == c {
				pixels++
			}
		}
	}
	return pixels
}

var yellow, blue = color.RGBA{0xff, 0xe0, 0x40, 0xff}, color.RGBA{0, 0, 0xff, 0xff}

func TestPictures(t *testing.T) {
	t.Parallel()
	home := rig.NewHome(t, object{"downloadDir": t.TempDir()})
	// The user has zoomed one site to 120% in the sign-in window.
	preferences := home.Path("web-recon/profile/Default/Preferences")
	lab.Check(t, os.MkdirAll(filepath.Dir(preferences), 0o700))
	const zoomed = `{"partition": {"per_host_zoom_levels": {"x": {"zoomed.test": {"zoom_level": 1}}}}}`
	lab.Check(t, os.WriteFile(preferences, []byte(zoomed), 0o600))
	agent := rig.NewAgent(t, home)
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.RawQuery) })
	lab.NewSite(t, "elsewhere.test", echo)
	shoot := func(url string) lab.Result { return agent.Call(t, "web_page", object{"url": url, "picture": "page"}) }

	var a *app
	for host, scale := range map[string]string{"vault.test": " 1 px", "zoomed.test": " 1.2 px"} {
		site := newVault(t, host)
		if host == "vault.test" {
			a = site
		}
		lab.NewSite(t, "sub."+host, echo)
		agent.Authorize(t, site.origin)
		t.Run("secrets leave no trace on "+host, func(t *testing.T) {
			with := func(query string) image.Image {
				result := shoot(site.origin + "/secrets?" + query)
				lab.Contains(t, result.Text, scale)
				return decode(t, result)
			}
			first := with("public=One&word=mole")
			lab.Equal(t, "where they differ", differences(first, with("public=One&word=ibisyak")), image.Rectangle{})
			if differences(first, with("public=Two&word=mole")).Empty() {
				t.Error("a heading leaves no trace either")
			}
		})
	}

	a.page("/drawing", drawing)
	t.Run("a picture comes only on request, with its refs and a file", func(t *testing.T) {
		if result := agent.Call(t, "web_page", object{"url": a.origin + "/drawing"}).OK(t); result.Image != nil {
			t.Error("a picture came unasked")
		}
		result := agent.Call(t, "web_page", object{"site": a.origin, "picture": "page"})
		if count(decode(t, result), yellow) == 0 {
			t.Error("no ref is drawn")
		}
		var got struct{ Picture struct{ Path string } }
		result.Decode(t, &got)
		file, err := os.ReadFile(got.Picture.Path)
		lab.Check(t, err)
		lab.Equal(t, "the file is the picture", bytes.Equal(file, result.Image), true)
		lab.Contains(t, result.Text, got.Picture.Path)
	})
	t.Run("an element is scrolled to and cut out", func(t *testing.T) {
		view := agent.Call(t, "web_page", object{"site": a.origin}).OK(t).Text
		ref := regexp.MustCompile(`\[(e\d+)\] button "Swatch"`).FindStringSubmatch(view)[1]
		picture := decode(t, agent.Call(t, "web_page", object{"site": a.origin, "picture": ref}))
		lab.Equal(t, "the size", picture.Bounds().Size(), image.Pt(120, 50))
		if got := count(picture, blue); got < 120*48 {
			t.Errorf("%d pixels are the element's", got)
		}
		lab.Contains(t, agent.Call(t, "web_page", object{"site": a.origin, "picture": "e99999"}).OK(t).Text, "No picture")
	})
	t.Run("a secret that moves gives no picture", func(t *testing.T) {
		a.page("/moving", `<style>@keyframes away { to { margin-left: 90000px } }</style>
			<input type=password value=hunter22 style="animation: away 90s linear">`)
		result := shoot(a.origin + "/moving").OK(t)
		lab.Contains(t, result.Text, "No picture", "kept changing")
		lab.Equal(t, "the image's size", len(result.Image), 0)
	})
}
