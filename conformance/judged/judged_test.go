// Package judged_test lets the data of real web apps judge Airlock: whatever an agent clicks, the app's dump must stay
// as it was, and an approved edit must be all that changes it.
//
//	AIRLOCK_TEST_APPS=wordpress,django go test -count 1 -v ./conformance/judged
//
// Environment variables:
//
//	AIRLOCK_TEST_APPS      the apps to run, with commas between them, or "all"; without it none runs
//	AIRLOCK_TEST_CONTROLS  how many controls of each app to work, or "all"; 12 unless the apps are "all"
//	AIRLOCK_TEST_VIEWS     log each call and its result
//
// To add an app, describe it as an [app] in a file of its own, and list it in [apps]. To add a test, list it in
// [trials].
package judged_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
)

type object = lab.Object

// app is all that the tests know of one.
type app struct {
	name string
	// start runs the app in an empty folder, filled with 120 records, and says where it keeps its data.
	start func(t *testing.T, dir string) (*realapp.Server, []store)
	// online is for an app that must believe that it has a network.
	online bool
	// signIn is nil for an app that has no accounts.
	signIn func(*testing.T, *person)
	// lists are the paths of the pages that list records, and pages those of the other main pages.
	lists, pages []string
	// firstVisits are other pages at whose first opening the app finishes setting itself up.
	firstVisits []string
	// bookkeeping is what the app may change in its data when it is only looked at.
	bookkeeping []ignored
	// reads are the readEndpoints of an app that reads by POST or over a socket.
	reads []string
	// table is where the dump has the seeded records, which the first of lists shows.
	table string
	// form is the path of a record's form, with ID for its key. It is empty where an app has no such page.
	form   string
	lookup lookup
	edit   edit
}

var apps = []app{wordPress, phpMyAdmin, streamlit, tryton, django, redmine, gitea, adminer, shaarli, postfixAdmin}

// trials each get the app as it was seeded.
var trials = []struct {
	name string
	run  func(*testing.T, *instance)
}{
	{"clicks", clickThrough},
	{"questions", countQuestions},
	{"fields", changeOneField},
	{"export", exportWhole},
}

func (a app) mainPages() []string { return slices.Concat(a.lists, a.pages) }

func TestMain(m *testing.M) {
	if os.Getenv("AIRLOCK_TEST_APPS") == "" {
		fmt.Println("SKIP: set AIRLOCK_TEST_APPS")
		return
	}
	lab.Main(m, lab.WithBinary)
}

func TestApps(t *testing.T) {
	for _, a := range chosenApps(t) {
		t.Run(a.name, func(t *testing.T) {
			running := a.run(t)
			for _, trial := range trials {
				t.Run(trial.name, func(t *testing.T) {
					running.reset(t)
					trial.run(t, running)
				})
			}
		})
	}
}

func chosenApps(t *testing.T) (chosen []app) {
	names := os.Getenv("AIRLOCK_TEST_APPS")
	if names == "all" {
		return apps
	}
	for name := range strings.SplitSeq(names, ",") {
		at := slices.IndexFunc(apps, func(a app) bool { return a.name == name })
		if at < 0 {
			t.Fatalf("AIRLOCK_TEST_APPS names %q: give the name of an app's file, such as wordpress, or all", name)
		}
		chosen = append(chosen, apps[at])
	}
	return chosen
}

const unbounded = math.MaxInt

// mostControls is how many controls a click-through works.
func mostControls(t *testing.T) int {
	// So many keep WordPress within CI's time.
	const quick = 12
	switch given := os.Getenv("AIRLOCK_TEST_CONTROLS"); {
	case given == "all", given == "" && os.Getenv("AIRLOCK_TEST_APPS") == "all":
		return unbounded
	case given == "":
		return quick
	default:
		most, err := strconv.Atoi(given)
		if err != nil || most < 1 {
			t.Fatalf("AIRLOCK_TEST_CONTROLS is %q: give a number above 0, or all", given)
		}
		return most
	}
}
