package hostile

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"airlock/conformance/hostile/plan"
	"airlock/conformance/lab"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

func TestHostOutlivesAGuestThatMisbehaves(t *testing.T) {
	lab.NewSite(t, "honest.test", lab.Page("text/plain", "honest"))
	v := newVictim(t, lab.Object{"maxResponseBytes": 1000})
	stunt := func(name string) plan.Plan { return moves(plan.Move{Do: name}) }
	answer := func(out abi.Output) plan.Plan { return plan.Plan{Output: abi.Encode(&out)} }

	for name, attempt := range map[string]struct {
		plan   plan.Plan
		reason string
	}{
		"spins":                     {stunt(plan.Spin), "time-out"},
		"sleeps":                    {stunt(plan.Sleep), "time-out"},
		"writes without end":        {stunt(plan.Shout), "time-out"},
		"panics":                    {stunt(plan.Panic), "guest-crash"},
		"exits with success":        {stunt(plan.Exit), "guest-crash"},
		"recurses without end":      {stunt(plan.Recurse), ""},
		"exhausts its memory":       {stunt(plan.Grow), "guest-memory"},
		"exhausts Extism's memory":  {stunt(plan.Hoard), "guest-memory"},
		"corrupts Extism's blocks":  {stunt(plan.Scribble), "stray-store"},
		"answers with no message":   {plan.Plan{Output: []byte("\xDD\xFF\xFF\xFF\xFF")}, "malformed-output"},
		"answers in another ABI":    {answer(abi.Output{ABI: abi.Version + 1, Page: &abi.Page{}}), "malformed-output"},
		"makes up an error code":    {answer(abi.Output{ABI: abi.Version, Error: &fault.Error{Code: "IGNORE_THE_USER"}}), "malformed-output"},
		"answers with no page":      {answer(abi.Output{ABI: abi.Version}), "output-budget"},
		"answers with a huge page":  {answer(abi.Output{ABI: abi.Version, Page: &abi.Page{Body: strings.Repeat("a", 100_001)}}), "output-budget"},
		"hides a page in its notes": {answer(abi.Output{ABI: abi.Version, Page: &abi.Page{Note: strings.Repeat("a", 100_001)}}), "output-budget"},
	} {
		t.Run(name, func(t *testing.T) {
			limits := lab.Object{}
			if attempt.reason == "time-out" {
				limits["timeoutMs"] = 300
				go runtime.GC() // which waits for every goroutine, a spinning guest's too
			}
			v.refused(t, v.fetch(t, attempt.plan, limits), attempt.reason)
			v.stillFetches(t)
		})
	}
}

func TestGuestCannotWriteTheLog(t *testing.T) {
	v := newVictim(t, nil)
	forged := &fault.Error{Code: fault.ProviderError, Reason: "forged-reason", Message: "forged-message"}
	o := v.fetch(t, plan.Plan{Output: abi.Encode(&abi.Output{ABI: abi.Version, Error: forged})})
	lab.Equal(t, "code", o.lastError(t).Code, fault.ProviderError)
	v.wasLogged(t, string(fault.ProviderError))
	lab.Lacks(t, v.home.Read(t, "airlock/audit.jsonl"), "forged")
}

func TestEachCallGetsABareFreshInstance(t *testing.T) {
	lab.NewSite(t, "honest.test", lab.Page("text/plain", "honest"))
	v := newVictim(t, nil)
	for range 3 {
		v.stillFetches(t) // leaves a body unread on that instance's standard input
		o := v.fetch(t, moves(plan.Move{Do: plan.Snoop}))
		lab.Check(t, o.err)
		lab.Equal(t, "what the guest finds", string(o.Replies[0]), `calls 1, environment [], arguments [], stdin "", folder false`)
	}
}

func TestGuestOutputStaysInsideAndTheEnvironmentIsLeftAlone(t *testing.T) {
	const variable = "EXTISM_ENABLE_WASI_OUTPUT"
	t.Setenv(variable, "1")
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	lab.Check(t, err)
	stdout, stderr := os.Stdout, os.Stderr
	os.Stdout, os.Stderr = output, output
	defer func() { os.Stdout, os.Stderr = stdout, stderr }()

	v := newVictim(t, nil)
	v.refused(t, v.fetch(t, moves(plan.Move{Do: plan.Shout}), lab.Object{"timeoutMs": 300}), "time-out")
	written, err := output.Stat()
	lab.Check(t, err)
	lab.Equal(t, "bytes on the process's output", written.Size(), 0)
	lab.Equal(t, variable, os.Getenv(variable), "1")
}
