// Package ocr_test holds the built binary to its promises about scans, images and net_fetch's picture.
package ocr_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"testing"

	"golang.org/x/image/font/gofont/goregular"

	"airlock/conformance/lab"
	"airlock/conformance/pdfkit"
	"airlock/conformance/recon/rig"
	"airlock/conformance/scankit"
)

func TestMain(m *testing.M) { lab.Main(m, lab.WithBinary) }

const sentence = "The harbour closes before the winter storms arrive"

type answer struct {
	Body, Note string
	OCR        []int
	Omitted    []struct{ Label string }
	Picture    struct {
		Path, Problem string
		Width, Height int
	}
}

// site serves files under the vaguest type, and fetches them.
type site struct {
	*http.ServeMux
	*lab.Session
	home   *lab.Home
	origin string
}

func newSite(t *testing.T, name string) *site {
	home := lab.NewHome(t, lab.Object{"downloadDir": t.TempDir()})
	s := &site{http.NewServeMux(), home.Serve(t, nil), home, "https://" + name}
	lab.NewSite(t, name, s.ServeMux)
	return s
}

// put returns a file's URL.
func (s *site) put(file []byte) string {
	path := fmt.Sprint("/", rand.Uint64())
	s.Handle(path, lab.Page("application/octet-stream", string(file)))
	return s.origin + path
}

func (s *site) read(t *testing.T, file []byte, more ...lab.Object) (got answer) {
	t.Helper()
	s.NetFetch(t, s.put(file), more...).OK(t).Decode(t, &got)
	return got
}

func printed(t *testing.T, text string) *scankit.Paper {
	paper, err := scankit.NewPaper(goregular.TTF, 12)
	lab.Check(t, err)
	paper.Fill(text, 50)
	return paper
}

// top is the part of a page that the tests print on, which takes less time.
func top(paper *scankit.Paper) *image.Gray {
	return paper.SubImage(image.Rect(0, 0, 1200, 600)).(*image.Gray)
}

func pdfOf(pages ...pdfkit.Page) []byte { return pdfkit.Document{Pages: pages}.Bytes() }

func pngOf(t *testing.T, picture image.Image) []byte {
	var file bytes.Buffer
	lab.Check(t, png.Encode(&file, picture))
	return file.Bytes()
}

func TestRealScansGiveTheirTextMarkedAsRecognised(t *testing.T) {
	s := newSite(t, "real.test")
	const english = "Docling bundles PDF document conversion to JSON and Markdown in an easy self contained package"
	for name, want := range map[string][]string{
		"ocr_test.pdf": {english}, "ocr_test_rotated_90.pdf": {english},
		"chinese_scan.pdf": {"中国公司年度报告", "第一章", "公司总部位于北京", "2. 计算机视觉", "800万元", "感谢股东们的信任与支持"},
	} {
		file, err := os.ReadFile(lab.Shared(t, "data", "documents", name))
		lab.Check(t, err)
		got := s.read(t, file)
		lab.Contains(t, got.Body, append(want, "<!-- page 1: by OCR -->")...)
		lab.Contains(t, got.Note, "recognised by OCR")
		lab.Equal(t, "ocr", fmt.Sprint(got.OCR), "[1]")
		// The page says 5,000, with a comma that is easily taken for a point.
		if name == "chinese_scan.pdf" && !strings.Contains(got.Body, "5,000") {
			lab.Contains(t, got.Body, "000(?)")
		}
	}
}

func TestImages(t *testing.T) {
	s := newSite(t, "images.test")
	page := top(printed(t, sentence))
	t.Run("turned and skewed", func(t *testing.T) {
		for _, degrees := range []float64{-6, 94, 180, 268} {
			turned := scankit.Degrade(scankit.Turn(page, degrees), rand.New(rand.NewPCG(1, 0)))
			got := s.read(t, scankit.JPEG(turned))
			lab.Contains(t, got.Body, sentence)
			lab.Equal(t, "ocr", fmt.Sprint(got.OCR), "[1]")
		}
	})
	t.Run("light on dark", func(t *testing.T) {
		dark := top(printed(t, sentence))
		for i := range dark.Pix {
			dark.Pix[i] = 230 - dark.Pix[i]/5*4
		}
		lab.Equal(t, "text", s.read(t, pngOf(t, dark)).Body, sentence)
	})
	t.Run("a table keeps its rows, its lone figures and its doubts", func(t *testing.T) {
		paper := printed(t, "")
		for i, row := range [][]string{{"Port", "Ships", "Tonnes"}, {"Bergen", "7", "1,250"}, {"Dover", "12", "3.400"}} {
			for j, cell := range row {
				paper.Write(220+300*j, 140+60*i, cell)
			}
		}
		for i := range 4 {
			paper.Rule(200, 100+60*i, 1102, 102+60*i)
			paper.Rule(200+300*i, 100, 202+300*i, 282)
		}
		paper.Rule(300, 400, 500, 550)
		got := s.read(t, pngOf(t, top(paper)))
		lab.Contains(t, got.Body, "| Port | Ships | Tonnes |", "| Bergen | 7", "| 1,250 |", "| 3.400(?) |")
		lab.Contains(t, fmt.Sprint(got.Omitted), "pictures or unread marks")
	})
	t.Run("with no text", func(t *testing.T) {
		s.NetFetch(t, s.put(pngOf(t, top(printed(t, ""))))).Fails(t, "WEB_UNSUPPORTED_CONTENT_TYPE", "picture: true")
	})
	t.Run("damaged", func(t *testing.T) {
		s.NetFetch(t, s.put(pngOf(t, page)[:200])).Fails(t, "WEB_UNSUPPORTED_CONTENT_TYPE", "damaged")
	})
	t.Run("a bomb is refused by its header", func(t *testing.T) {
		bomb := pngOf(t, page)
		binary.BigEndian.PutUint64(bomb[16:], 50_000<<32|50_000)
		binary.BigEndian.PutUint32(bomb[29:], crc32.ChecksumIEEE(bomb[12:29]))
		for _, picture := range []bool{false, true} {
			s.NetFetch(t, s.put(bomb), lab.Object{"picture": picture}).Fails(t, "WEB_FETCH_TOO_LARGE", "40 million")
		}
	})
}

func TestPDFs(t *testing.T) {
	s := newSite(t, "pdfs.test")
	var typed pdfkit.Page
	typed.Lines(72, 100, "This page has its own text.")
	scan := scankit.Page(printed(t, sentence).Gray)

	t.Run("only the scans that are asked for are recognised", func(t *testing.T) {
		url := s.put(pdfOf(scan, typed, scan, scan))
		ran := s.home.Run(t, "fetch", url, "--pages", "2-3")
		lab.Contains(t, ran.Stdout, "<!-- page 2 -->\n\nThis page has its own", "<!-- page 3: by OCR -->\n\n"+sentence)
		lab.Contains(t, ran.Stderr, "Recognising the text of page 3")
		lab.Equal(t, "pages recognised", strings.Count(ran.Stderr, "Recognising"), 1)
		lab.Lacks(t, s.home.Run(t, "fetch", url, "--pages", "2").Stderr, "Recognising", "ocr")
	})
	t.Run("a text layer of garbage gives way", func(t *testing.T) {
		garbled := scan
		garbled.Content += "3 Tr\n" // invisible
		garbled.Lines(72, 100, strings.Repeat("Wkh kdcbrxc fzrvhv ", 4), strings.Repeat("wkh zlqwhv vwrcpv ", 4))
		got := s.read(t, pdfOf(garbled))
		lab.Equal(t, "text", got.Body, "<!-- page 1: by OCR -->\n\n"+sentence)
	})
	t.Run("a stamp on a scan is kept", func(t *testing.T) {
		stamped := scan
		stamped.Content += "3 Tr\n"
		stamped.Lines(72, 400, "Received as file 4711")
		lab.Contains(t, s.read(t, pdfOf(stamped)).Body, sentence, "Received as file 4711")
	})
	t.Run("a title on a picture stays as it is", func(t *testing.T) {
		titled := scankit.Page(printed(t, "").Gray)
		titled.Text(pdfkit.Regular, 20, 72, 100, "Annual report 1.000")
		got := s.read(t, pdfOf(titled))
		lab.Contains(t, got.Body, "<!-- page 1 -->", "Annual report 1.000")
		lab.Equal(t, "ocr", len(got.OCR), 0)
	})
	t.Run("a huge scan is refused, and the other pages are given", func(t *testing.T) {
		huge := pdfkit.Page{Content: "q 612 0 0 792 0 0 cm BI /W 30000 /H 30000 /BPC 1 /CS /G /F /AHx ID ff> EI Q\n"}
		s.NetFetch(t, s.put(pdfOf(huge))).Fails(t, "WEB_FETCH_TOO_LARGE", "900 million pixels")
		got := s.read(t, pdfOf(typed, huge))
		lab.Contains(t, got.Body+got.Note, "its own text", "page 2: a scan or a picture, not read", "900 million")
	})
}

func TestPictures(t *testing.T) {
	s := newSite(t, "pictures.test")
	red := color.RGBA{0xFF, 0, 0, 0xFF}
	see := func(url, pages string) (got answer, picture image.Image) {
		t.Helper()
		result := s.NetFetch(t, url, lab.Object{"picture": true, "pages": pages}).OK(t)
		result.Decode(t, &got)
		picture, err := png.Decode(bytes.NewReader(result.Image))
		lab.Check(t, err)
		saved, err := os.ReadFile(got.Picture.Path)
		lab.Check(t, err)
		lab.Equal(t, "the file is the image", bytes.Equal(saved, result.Image), true)
		lab.Equal(t, "size", picture.Bounds().Max, image.Pt(got.Picture.Width, got.Picture.Height))
		lab.Contains(t, result.Text, got.Picture.Path)
		lab.Equal(t, "ocr", len(got.OCR), 0)
		return got, picture
	}
	t.Run("of the first of a PDF's pages", func(t *testing.T) {
		var first, second, scan pdfkit.Page
		first.Lines(72, 100, "First")
		second.Lines(72, 100, "Second")
		second.Content += "1 0 0 rg 0 0 306 396 re f\n"
		scan.Picture()
		url := s.put(pdfOf(first, second, first, scan))
		for range 2 { // the second time from the copy, which must neither lack the picture nor shorten the text
			got, picture := see(url, "2-3")
			lab.Equal(t, "text", got.Body, "<!-- page 2 -->\n\nSecond")
			lab.Equal(t, "bottom left", picture.At(100, 1000), color.Color(red))
			lab.Contains(t, s.NetFetch(t, url, lab.Object{"pages": "2-3"}).Text, "Second", "First")
		}
		got, _ := see(url, "4")
		lab.Contains(t, got.Note, "without picture")
	})
	t.Run("of a large image, shrunk and on white", func(t *testing.T) {
		large := image.NewRGBA(image.Rect(0, 0, 4000, 400))
		draw.Draw(large, image.Rect(0, 0, 2000, 400), image.NewUniform(red), image.Point{}, draw.Src)
		_, picture := see(s.put(pngOf(t, large)), "")
		lab.Equal(t, "size", picture.Bounds().Max, image.Pt(2000, 200))
		lab.Equal(t, "colours", fmt.Sprint(picture.At(999, 199), picture.At(1000, 0)), "{255 0 0 255} {255 255 255 255}")
	})
	t.Run("of no other type", func(t *testing.T) {
		got := s.read(t, []byte("<html><p>Words"), lab.Object{"picture": true})
		lab.Contains(t, got.Body+got.Picture.Problem, "Words", "is no PDF")
	})
}

func TestScansOfASignedInSite(t *testing.T) {
	agent := rig.NewAgent(t, rig.NewHome(t, nil))
	paper, files := printed(t, sentence), http.NewServeMux()
	files.Handle("/", lab.Page("text/html", "<h1>Files</h1>"))
	files.Handle("/scan.pdf", lab.Page("application/pdf", string(pdfOf(scankit.Page(paper.Gray)))))
	files.Handle("/scan.png", lab.Page("image/png", string(pngOf(t, top(paper)))))
	lab.NewSite(t, "archive.test", files)
	agent.Authorize(t, "http://archive.test")
	for _, path := range []string{"/scan.pdf", "/scan.png"} {
		result := agent.Call(t, "web_replay", lab.Object{"site": "http://archive.test", "url": path})
		lab.Contains(t, result.Text, sentence, "recognised by OCR")
	}
}
