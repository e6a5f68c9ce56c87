package proxyscript

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"sync"
	"time"

	"airlock/host/internal/modules"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

const (
	memoryLimit = 256 << 20
	// A turn may take baseTurnTime, and a second more for each bytesPerSecond of the script.
	baseTurnTime   = 2 * time.Second
	bytesPerSecond = 100_000

	maxLookups     = 16
	lookupTimeout  = 3 * time.Second
	maxChoiceBytes = 2000
	maxAnswers     = 4096
	// shortAnswerLife is how long an answer holds if it is a failure, or rests on DNS or the clock.
	shortAnswerLife = time.Minute
	idleTime        = 5 * time.Minute
)

// program is one text of the script, its instance and its answers.
type program struct {
	text []byte

	mu sync.Mutex
	// answers is by the URL's digest, since one can be long. The empty URL has the outcome of loading the script.
	answers map[digest]answer

	// turn is held to use what follows.
	turn     chan struct{}
	instance *modules.Instance
	idle     *time.Timer
}

type digest = [sha256.Size]byte

type answer struct {
	choice string
	err    error
	// until is zero for one that holds as long as the text.
	until time.Time
}

func newProgram(text []byte) *program {
	p := &program{text: text, answers: map[digest]answer{}, turn: make(chan struct{}, 1)}
	p.idle = time.AfterFunc(idleTime, p.rest)
	return p
}

// rest frees the instance. A later turn starts another.
func (p *program) rest() {
	p.turn <- struct{}{}
	p.dropInstance()
	<-p.turn
}

// retire frees the instance of a program that only the calls in progress still know.
func (p *program) retire() { p.idle.Reset(0) }

func (p *program) dropInstance() {
	if p.instance != nil {
		p.instance.Close()
		p.instance = nil
	}
}

func (p *program) recall(url string) (answer, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	known, found := p.answers[sha256.Sum256([]byte(url))]
	return known, found && (known.until.IsZero() || time.Now().Before(known.until))
}

// remember keeps what the script said or did wrong, but not a failure of the call.
func (p *program) remember(url string, fresh answer) {
	if _, isScripts := errors.AsType[Failure](fresh.err); fresh.err != nil && !isScripts {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.answers) >= maxAnswers {
		clear(p.answers)
	}
	p.answers[sha256.Sum256([]byte(url))] = fresh
}

func (p *program) choose(ctx context.Context, call *Call, u *weburl.URL) (string, error) {
	url := u.String()
	if u.Scheme == "https" { // as in Chromium, a script sees only what a proxy would
		url = u.Origin() + "/"
	}
	known, found := p.recall(url)
	if !found {
		request := abi.ScriptRequest{URL: url, Host: strings.Trim(u.Name(), "[]")}
		known = settle(ctx, call, request, p.ask)
		if loaded, _ := p.recall(""); known.until.IsZero() {
			known.until = loaded.until
		}
		p.remember(url, known)
	}
	return known.choice, known.err
}

// check returns why the text does not load as a script, if it does not.
func (p *program) check(ctx context.Context, call *Call) error {
	if loaded, found := p.recall(""); found {
		return loaded.err
	}
	_, err := p.ask(ctx, call, abi.ScriptRequest{})
	return err
}

type turnFunc func(context.Context, *Call, abi.ScriptRequest) (*abi.ScriptReply, error)

// settle repeats a turn until the script has had all the lookups that it needs.
func settle(ctx context.Context, call *Call, request abi.ScriptRequest, turn turnFunc) answer {
	now := time.Now()
	passing := now.Add(shortAnswerLife)
	request.UnixMs, request.Answers = now.UnixMilli(), map[string][]string{}
	_, request.ZoneSeconds = now.Zone()
	for range maxLookups + 1 {
		reply, err := turn(ctx, call, request)
		switch {
		case err != nil:
			return answer{err: err, until: passing}
		case len(reply.Choice) > maxChoiceBytes:
			return answer{
				err: Failure(fmt.Sprintf("its answer is over the limit of %d bytes", maxChoiceBytes)), until: passing,
			}
		case reply.Needs == "" && (reply.Timed || len(request.Answers) > 0):
			return answer{choice: reply.Choice, until: passing}
		case reply.Needs == "":
			return answer{choice: reply.Choice}
		}
		request.Answers[reply.Needs], err = lookUp(ctx, call, reply.Needs)
		if err != nil {
			return answer{err: err}
		}
	}
	return answer{err: Failure(fmt.Sprintf("it looks up more than %d names", maxLookups)), until: passing}
}

// ask sends the module one request, called a turn. Lookups fall between turns, so a slow one delays nobody else.
// A request with no URL only loads the script.
func (p *program) ask(ctx context.Context, call *Call, request abi.ScriptRequest) (*abi.ScriptReply, error) {
	egress.Doing(ctx, "waiting for the proxy script")
	resume := call.PauseClock(ctx) // each turn has its own limit, and a first compilation is no fault of the site's
	defer resume()
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	defer p.idle.Reset(idleTime)

	loaded, found := p.recall("")
	if !found || loaded.err == nil && p.instance == nil {
		loaded = p.load(ctx, call)
		p.remember("", loaded)
	}
	if loaded.err != nil || request.URL == "" {
		return nil, loaded.err
	}
	return p.send(ctx, request, nil)
}

func (p *program) load(ctx context.Context, call *Call) answer {
	p.dropInstance()
	limits := modules.Limits{Memory: memoryLimit, Time: p.turnTime()}
	var err error
	p.instance, err = call.Modules.Start(ctx, abi.ModuleProxyScript, limits, call.Progress)
	if err != nil {
		return answer{err: p.asScriptFailure(ctx, err), until: time.Now().Add(shortAnswerLife)}
	}
	loaded := settle(ctx, call, abi.ScriptRequest{},
		func(ctx context.Context, _ *Call, request abi.ScriptRequest) (*abi.ScriptReply, error) {
			return p.send(ctx, request, p.text)
		})
	if loaded.err != nil {
		p.dropInstance()
	}
	return loaded
}

func (p *program) turnTime() time.Duration {
	return baseTurnTime + time.Duration(len(p.text)/bytesPerSecond)*time.Second
}

func (p *program) send(ctx context.Context, request abi.ScriptRequest, text []byte) (*abi.ScriptReply, error) {
	reply, err := modules.Ask[abi.ScriptReply](ctx, p.instance, &request, text)
	if err == nil {
		return reply, nil
	}
	if !fault.Is(err, fault.ProxyFailed) { // the script's own errors leave the instance whole
		p.dropInstance()
	}
	return nil, p.asScriptFailure(ctx, err)
}

// asScriptFailure turns a module's error into a [Failure] of the script, unless the call or the host has ended.
func (p *program) asScriptFailure(ctx context.Context, err error) error {
	switch failure := fault.From(err); {
	case ctx.Err() != nil || failure.Code == fault.Aborted:
		return err
	case failure.Reason == modules.ReasonTime:
		return Failure(fmt.Sprintf("it was still running after %v, and was stopped", p.turnTime()))
	default:
		return Failure(failure.Message)
	}
}

// lookUp gives no addresses for a name that does not resolve in time, as for one that does not exist.
func lookUp(ctx context.Context, call *Call, name string) ([]string, error) {
	var addresses []netip.Addr
	u, err := weburl.Parse("http://" + name)
	switch {
	case name == abi.ScriptNeedsMachine:
		addresses = egress.MachineAddresses()
	case err == nil && u.WellFormed():
		if err := call.Audit("dial", abi.FuncResolve, u.Host, "proxy-script"); err != nil {
			return nil, err
		}
		egress.Doing(ctx, "looking up "+u.Host+" for the proxy script")
		bounded, cancel := context.WithTimeout(ctx, lookupTimeout)
		defer cancel()
		addresses, _ = call.Network.Resolve(bounded, u.Host)
	}
	var texts []string
	for _, address := range addresses {
		texts = append(texts, address.Unmap().String())
	}
	return texts, context.Cause(ctx)
}
