//go:build bench

package bench_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"html"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/pdfkit"
	"airlock/conformance/scankit"
)

var (
	ocrSeed  = flag.Uint64("ocr-seed", 1000, "the first page's seed; the rules were tuned on seeds under 100")
	ocrPages = flag.Int("ocr-pages", 4, "pages in each language")
	ocrKeep  = flag.String("ocr-keep", "", "a folder to keep the pages and their texts in")
)

var (
	paragraphs    = regexp.MustCompile(`(?s)<p[ >].*?</p>`)
	tagsAndMarks  = regexp.MustCompile(`<[^>]*>|\(\?\)|\\`)
	englishWords  = regexp.MustCompile(`[A-Za-z0-9]+(?:['.,][A-Za-z0-9]+)*`)
	hanCharacters = regexp.MustCompile(`\p{Han}`)
	markedFigures = regexp.MustCompile(`(\d+(?:[.,]\d+)*)([^\s\p{Han}(]*\(\?\))?`)
)

const noto, dejaVu = "/usr/share/fonts/opentype/noto/Noto", "/usr/share/fonts/truetype/dejavu/DejaVu"

// TestOCRFigures prints real prose, degrades it, and has Airlock and native Tesseract read the same scans. Tesseract is
// told the language and has one thread; Airlock's time includes its start and the PDF.
func TestOCRFigures(t *testing.T) {
	native, home := lab.Need(t, "tesseract"), lab.NewHome(t, nil)
	dir := cmp.Or(*ocrKeep, t.TempDir())
	lab.NewSite(t, "scans.test", http.FileServer(http.Dir(dir)))
	var figures table
	for _, language := range []struct {
		name     string
		articles []string
		fonts    []string
		units    *regexp.Regexp
		target   float64
	}{
		{"eng", []string{"google-sre-book-1", "guardian-1", "lwn-1", "wikipedia", "wikipedia-2"},
			[]string{dejaVu + "Serif.ttf", noto + "SansCJK-Regular.ttc", noto + "SerifCJK-Regular.ttc", dejaVu + "Sans.ttf"},
			englishWords, 97},
		{"chi_sim", []string{"gmw", "qq", "youth"},
			[]string{noto + "SerifCJK-Regular.ttc", noto + "SansCJK-Regular.ttc"}, hanCharacters, 95},
	} {
		prose := proseOf(t, language.articles)
		var units, ourErrors, theirErrors, allTime, ourTime, theirTime float64
		var marks figureMarks
		for i := range *ocrPages {
			seed := *ocrSeed + uint64(i)
			random := rand.New(rand.NewPCG(seed, 0))
			fontFile, err := os.ReadFile(language.fonts[i%len(language.fonts)])
			if err != nil {
				lab.Missing(t, "fonts-dejavu-core and fonts-noto-cjk")
			}
			points := 10 + 2*random.Float64()
			paper, err := scankit.NewPaper(fontFile, points)
			lab.Check(t, err)
			start := random.IntN(len(prose))
			truth := paper.Fill(strings.Join(append(prose[start:], prose...), " "), int(points*(3.5+random.Float64())))
			scan := scankit.Degrade(paper.Gray, random)
			name := fmt.Sprint(language.name, seed)
			keep := func(extension string, content []byte) string {
				lab.Check(t, os.WriteFile(filepath.Join(dir, name+extension), content, 0o600))
				return filepath.Join(dir, name+extension)
			}
			keep(".pdf", pdfkit.Document{Pages: []pdfkit.Page{scankit.Page(scan)}}.Bytes())

			ask := func() *exec.Cmd { return home.Command(t, "fetch", "--json", "https://scans.test/"+name+".pdf") }
			if i == 0 && language.name == "eng" {
				cpuTime(t, ask()) // compiles
			}
			answer, ours := cpuTime(t, ask())
			var result struct{ Body, Note string }
			lab.Check(t, json.Unmarshal([]byte(answer), &result))
			if strings.Contains(result.Note, "The time ran out") {
				t.Logf("%s was cut short, since the machine is too busy", name)
			}
			rival := lab.Command(t, native, keep(".jpg", scankit.JPEG(scan)), "-", "-l", language.name, "--dpi", "200")
			rival.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1")
			theirText, theirs := cpuTime(t, rival)
			keep(".txt", []byte(truth+"\n\n"+result.Body))

			split := func(text string) []string {
				return language.units.FindAllString(strings.ReplaceAll(tagsAndMarks.ReplaceAllString(text, ""), "’", "'"), -1)
			}
			want := split(truth)
			wrong, theirWrong := editDistance(want, split(result.Body)), editDistance(want, split(theirText))
			t.Logf("%s: %d units; %d wrong in %.1f s, and Tesseract %d in %.1f s", name, len(want), wrong, ours, theirWrong, theirs)
			units, ourErrors, theirErrors = units+float64(len(want)), ourErrors+float64(wrong), theirErrors+float64(theirWrong)
			allTime += ours
			if 10*theirWrong < len(want) { // it takes less time where it loses the lines
				ourTime, theirTime = ourTime+ours, theirTime+theirs
			}
			marks.add(truth, strings.TrimPrefix(result.Body, "<!-- page 1"))
		}
		figures.atLeast(language.name+": right", "%.1f%%", 100-100*ourErrors/units, language.target)
		figures.note(language.name+": right by Tesseract", "%.1f%%", 100-100*theirErrors/units)
		figures.note(language.name+": CPU time of a page", "%.1f s", allTime/float64(*ocrPages))
		figures.atMost(language.name+": against Tesseract's, on pages that it reads", "%.2f times", ourTime/theirTime, 3)
		t.Logf("%s: figures %+v", language.name, marks)
	}
	fmt.Print(figures.String())
}

// figureMarks counts the figures that were read, by whether the page has them and whether they are marked as doubtful.
type figureMarks struct{ Right, RightButMarked, WrongAndMarked, WrongUnmarked int }

func (m *figureMarks) add(truth, text string) {
	printed := map[string]bool{}
	for _, figure := range markedFigures.FindAllStringSubmatch(truth, -1) {
		printed[figure[1]] = true
	}
	for _, figure := range markedFigures.FindAllStringSubmatch(text, -1) {
		switch isMarked := figure[2] != ""; {
		case printed[figure[1]] && isMarked:
			m.RightButMarked++
		case printed[figure[1]]:
			m.Right++
		case isMarked:
			m.WrongAndMarked++
		default:
			m.WrongUnmarked++
		}
	}
}

// proseOf returns the long paragraphs of some articles.
func proseOf(t *testing.T, articles []string) (prose []string) {
	for _, article := range articles {
		source, err := os.ReadFile(lab.Shared(t, "data", "readability", article, "expected.html"))
		lab.Check(t, err)
		for _, paragraph := range paragraphs.FindAllString(string(source), -1) {
			text := strings.Join(strings.Fields(html.UnescapeString(tagsAndMarks.ReplaceAllString(paragraph, ""))), " ")
			if len(text) > 150 {
				prose = append(prose, text)
			}
		}
	}
	return prose
}

// cpuTime runs a command, and returns its output and its seconds of CPU.
func cpuTime(t *testing.T, command *exec.Cmd) (string, float64) {
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v: %s", command, err, output)
	}
	return string(output), (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
}

func editDistance(a, b []string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0]++
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
