package abi

import "airlock/shared/fault"

// The commands of a call on a page. It navigates once, or resumes, and takes the caller's steps in order.
const (
	CommandNavigate = "navigate" // URL, which must be the caller's; gives Status
	CommandStep     = "step"     // Step, counting from 1, and Element
	CommandCapture  = "capture"  // gives Capture, and forgets all but the requests that still wait for their answer
	CommandForms    = "forms"    // gives Forms
)

// Limits that the host enforces and the guest plans by.
const (
	MaxSteps = 20
	// MaxFlowRequests bounds the replays of one flow or verification.
	MaxFlowRequests = 25_000
	MaxFlowWrites   = 2000
	// MaxReplayRequests leaves one replay room for its retries, and to look for its form's page.
	MaxReplayRequests = 10
	MaxPlaybookBytes  = 8 << 20
)

// Command is the request of cdp_call.
type Command struct {
	Name     string    `msgpack:"name"`
	URL      string    `msgpack:"url,omitempty"`
	Step     int       `msgpack:"step,omitempty"`
	Request  *Request  `msgpack:"request,omitempty"`
	Requests []Request `msgpack:"requests,omitempty"`
	// Element is the one that the guest chose for a step.
	Element *Element `msgpack:"element,omitempty"`
	// To is where a drag ends. Keyed says that the step types into a code editor.
	To    *Element `msgpack:"to,omitempty"`
	Keyed bool     `msgpack:"keyed,omitempty"`
	// Part, such as [PartOpen], is done in place of the step, which it prepares or checks.
	Part string `msgpack:"part,omitempty"`
	// Move is what browse does, where it has no URL.
	Move *Move `msgpack:"move,omitempty"`
	// Covers, Area and Marks are for a picture. With no Area it is the whole window.
	Covers []Element `msgpack:"covers,omitempty"`
	Area   *Area     `msgpack:"area,omitempty"`
	Marks  []Mark    `msgpack:"marks,omitempty"`
	// Partial tells approve that the writes come from a list that is incomplete.
	Partial bool `msgpack:"partial,omitempty"`
	// Data is what remember keeps, or a part of what save writes. More says that another part follows, also of
	// approve.
	Data []byte `msgpack:"data,omitempty"`
	More bool   `msgpack:"more,omitempty"`
	// Charset is that of read_forms' page, where the page declares none.
	Charset string `msgpack:"charset,omitempty"`
	// Flow is a digest of a flow's steps and arguments, and Keys name the records that it will write.
	Flow string   `msgpack:"flow,omitempty"`
	Keys []string `msgpack:"keys,omitempty"`
	// Key is the planned write that a replay or an Outcome is about.
	Key     string `msgpack:"key,omitempty"`
	Outcome string `msgpack:"outcome,omitempty"`
	Offset  int    `msgpack:"offset,omitempty"`
	// Site is the origin that a flow's command is for, if not the call's own.
	Site  string `msgpack:"site,omitempty"`
	Pages *Pages `msgpack:"pages,omitempty"`
}

// Result is the reply of cdp_call. Each command fills its own fields.
type Result struct {
	Status    int        `msgpack:"status,omitempty"`
	Capture   *Capture   `msgpack:"capture,omitempty"`
	Forms     []Form     `msgpack:"forms,omitempty"`
	Answer    *Answer    `msgpack:"answer,omitempty"`
	Answers   []Answer   `msgpack:"answers,omitempty"`
	Documents []Document `msgpack:"documents,omitempty"`
	File      *SavedFile `msgpack:"file,omitempty"`
	Outcome   string     `msgpack:"outcome,omitempty"`
	Site      *Site      `msgpack:"site,omitempty"`
	Converted *Converted `msgpack:"converted,omitempty"`
	// Stop, in the answer to outcome, is why a job on a page may send no more.
	Stop *fault.Error `msgpack:"stop,omitempty"`
	// Text is what a field held before a step typed into it, or holds at [PartRead].
	Text string `msgpack:"text,omitempty" mask:"long"`
	// Area is the part of the window that a picture shows, and Zoom how many of its pixels make 100 CSS pixels.
	Area *Area `msgpack:"area,omitempty"`
	Zoom int   `msgpack:"zoom,omitempty"`
	// Memory is what the site's last call on a page gave to remember.
	Memory []byte `msgpack:"memory,omitempty" mask:"guest"`
}

// EventsRequest waits up to WaitMs (at most 1000) for the page to do something.
type EventsRequest struct {
	WaitMs int `msgpack:"waitMs"`
}

// Events is what happened since the last call of cdp_events. It holds nothing of the page's content.
type Events struct {
	Events []Event `msgpack:"events,omitempty"`
	// NowMs is the time since the call began, less any wait for the user.
	NowMs int `msgpack:"nowMs"`
	// Busy says that the page's main thread was slow to answer, as while an app boots.
	Busy bool `msgpack:"busy,omitempty"`
	// ChangedMs is when the main frame's elements or text last changed, by the same clock.
	ChangedMs int `msgpack:"changedMs,omitempty"`
}

// Event is the start or the end of a request.
type Event struct {
	// Route numbers the request's method, origin, path and operation, ignoring path segments with digits.
	Route int `msgpack:"route"`
	// Type is Chrome's resource type: Document, Script, XHR, Fetch, Image and so on.
	Type string `msgpack:"type"`
	// Done marks the end: the response's headers, a failure, or a write held back.
	Done bool `msgpack:"done,omitempty"`
	AtMs int  `msgpack:"atMs"`
}

// Capture is the traffic of a pass, with cookie values and tokens replaced by [secret.Mask].
type Capture struct {
	URL       string     `msgpack:"url"`
	Title     string     `msgpack:"title,omitempty"`
	Exchanges []Exchange `msgpack:"exchanges,omitempty"`
	// ServedBytes is the size of the page's HTML as the server sent it.
	ServedBytes int `msgpack:"servedBytes,omitempty"`
	// Site is the host's record, with the tokens and GraphQL URLs that this pass added.
	Site Site `msgpack:"site"`
	// Refused lists the origins that the page tried and the host refused.
	Refused []string `msgpack:"refused,omitempty"`
	// Dialogs has the texts of the page's alert, confirm and prompt boxes, which were all accepted.
	Dialogs []string `msgpack:"dialogs,omitempty"`
	// Errors has the page's uncaught exceptions.
	Errors    []string    `msgpack:"errors,omitempty"`
	Downloads []SavedFile `msgpack:"downloads,omitempty"`
	// Notes says what else the host did, such as stopping a script or refusing a download. Show them.
	Notes []string `msgpack:"notes,omitempty"`
}

// Exchange is one request and its response. Scripts, styles, images, fonts and media are left out,
// and so are the later repeats of a route.
type Exchange struct {
	Type   string `msgpack:"type"`
	Method string `msgpack:"method"`
	URL    string `msgpack:"url"`
	// Headers are those that the page set, with Accept and Content-Type, less its tokens. Names are lower case.
	Headers map[string]string `msgpack:"headers,omitempty"`
	Tokens  []TokenUse        `msgpack:"tokens,omitempty"`
	// Cookies says that the request carried any.
	Cookies bool `msgpack:"cookies,omitempty"`
	// Body is empty where it was over 64 KB or not text.
	Body string `msgpack:"body,omitempty" mask:"long"`
	// Step is the last step taken before the request; zero while the page loads.
	Step int `msgpack:"step,omitempty"`
	// Outcome is what became of a write, and Reason the write gate's name for why. A read has neither.
	Outcome string `msgpack:"outcome,omitempty"`
	Reason  string `msgpack:"reason,omitempty"`
	// Effect is why it counts as a read or a write: one of package effect's names.
	Effect string `msgpack:"effect,omitempty"`
	// Uncaused says that no step caused the write, as with a heartbeat.
	Uncaused bool `msgpack:"uncaused,omitempty"`
	// Pending says that the answer has not come. A later capture gives the exchange again, under the same ID.
	Pending bool `msgpack:"pending,omitempty"`
	ID      int  `msgpack:"id,omitempty"`
	// Files names the multipart fields that carried a file.
	Files []string `msgpack:"files,omitempty"`
	// Status is zero where no response came.
	Status int `msgpack:"status,omitempty"`
	// ResponseHeaders holds content-type, content-length, cache-control, etag, last-modified,
	// accept-ranges and link, where present.
	ResponseHeaders map[string]string `msgpack:"responseHeaders,omitempty"`
	// Response is the first 128 KB of an XHR's JSON or plain-text answer. Cut says that there was more.
	Response string `msgpack:"response,omitempty" mask:"long"`
	Cut      bool   `msgpack:"cut,omitempty"`
}

// Request is a call to replay. The host adds the header tokens on record for its origin.
type Request struct {
	Method  string            `msgpack:"method"`
	URL     string            `msgpack:"url"`
	Headers map[string]string `msgpack:"headers,omitempty"`
	// Body is text. Give a multipart form URL-encoded, with the content type multipart/form-data.
	Body string `msgpack:"body,omitempty"`
	// Tokens names the form fields and query keys to fill. Each must be on record for the origin.
	Tokens []TokenUse `msgpack:"tokens,omitempty"`
	// IsWrite has a GET treated as a write, as the playbook knows it to be. Nothing makes a write a read.
	IsWrite bool `msgpack:"isWrite,omitempty"`
	// Name is what the caller's list calls the record. The question shows it as the list's word.
	Name string `msgpack:"name,omitempty"`
	// WaitMs, at most MaxWaitMs, passes before it is sent, as a busy site has asked.
	WaitMs int `msgpack:"waitMs,omitempty"`
	// OmitCredentials sends no cookies.
	OmitCredentials bool `msgpack:"omitCredentials,omitempty"`
	// Refresh loads the app first, so that it can renew its tokens. Once for each call.
	Refresh bool `msgpack:"refresh,omitempty"`
	// Charset decodes an answer that declares none.
	Charset string `msgpack:"charset,omitempty"`
	// Form submits a form that read_forms gave. The form then decides the method, URL, headers and body.
	Form *Submission `msgpack:"form,omitempty"`
	// Record says that Body holds only the changes to a JSON record.
	Record *Record `msgpack:"record,omitempty"`
	// Files maps a field of a form or a multipart body to one of the caller's paths. In any other request,
	// its one file is the body.
	Files map[string]string `msgpack:"files,omitempty"`
	// Save writes a 2xx answer to a file, unless it is a page that a redirect led to.
	Save bool `msgpack:"save,omitempty"`
	// Convert, if the answer is a PDF or an Office file, has it converted. The host sets its type and URL.
	Convert *ConvertInput `msgpack:"convert,omitempty"`
}

// Answer is the outcome of a replay that left the browser.
type Answer struct {
	// Failed says that the page got no response that it may read: CORS refused, or the connection broke.
	Failed bool `msgpack:"failed,omitempty"`
	// RefusedRedirect is the origin and path of a redirect that the host did not follow.
	RefusedRedirect string `msgpack:"refusedRedirect,omitempty"`
	// RedirectProblem says why not: off-site, too-many-redirects, write-not-resent or not-http.
	RedirectProblem string `msgpack:"redirectProblem,omitempty"`
	Status          int    `msgpack:"status,omitempty"`
	// URL is the final one.
	URL        string `msgpack:"url,omitempty"`
	Redirected bool   `msgpack:"redirected,omitempty"`
	// Headers is the same subset as Exchange.ResponseHeaders.
	Headers map[string]string `msgpack:"headers,omitempty"`
	// Body is the text, with cookie values and tokens replaced by [secret.Mask]. A binary answer has none.
	Body   string `msgpack:"body,omitempty" mask:"long"`
	Binary bool   `msgpack:"binary,omitempty"`
	// Size counts the bytes read. Cut says that there were more than maxResponseBytes.
	Size int  `msgpack:"size,omitempty"`
	Cut  bool `msgpack:"cut,omitempty"`
	// MissingTokens names the tokens on record whose values were not found, as after a sign-out.
	MissingTokens []string `msgpack:"missingTokens,omitempty"`
	// BasicAuth says that the server asked for an HTTP sign-in, which lasts only while the browser runs.
	BasicAuth bool `msgpack:"basicAuth,omitempty"`
	NowMs     int  `msgpack:"nowMs"`
	// Acted says that a GET was sent as a read and answered as a write is. Its route is a write from now on.
	Acted bool `msgpack:"acted,omitempty"`
	// Requests counts all that the call has sent so far, with each redirect and the pages that the host read itself.
	Requests int `msgpack:"requests,omitempty"`
	// Stored is set where a request with Record was sent, and the record could be read afterwards.
	Stored *Stored `msgpack:"stored,omitempty"`
	// FileName is the name that the server suggests for the answer.
	FileName string `msgpack:"fileName,omitempty"`
	// File or Converted stands in place of Body, where the request asked for it.
	File      *SavedFile `msgpack:"file,omitempty"`
	Converted *Converted `msgpack:"converted,omitempty"`
	// Unconverted says why a document is only Binary, although the request asked for its text.
	Unconverted string `msgpack:"unconverted,omitempty"`
	// Posted names the POSTs that the app sent while the host loaded it for its tokens. Show them.
	Posted []string `msgpack:"posted,omitempty"`
}

// Step is one of the caller's interact steps, as the tool's arguments give it.
type Step struct {
	// Action is click, dblclick, rightclick, hover, drag, check, uncheck, type, choose, press, scroll, upload, back
	// or wait.
	Action string `msgpack:"action" json:"action"`
	// Ref names an element of the open page's view.
	Ref      string `msgpack:"ref,omitempty" json:"ref,omitempty"`
	Selector string `msgpack:"selector,omitempty" json:"selector,omitempty"`
	Role     string `msgpack:"role,omitempty" json:"role,omitempty"`
	Name     string `msgpack:"name,omitempty" json:"name,omitempty"`
	// Row is a text in the element's row or card, and Column the one that it stands in. Nth, as in "2 of 3", chooses
	// among elements that nothing else tells apart.
	Row    string `msgpack:"row,omitempty" json:"row,omitempty"`
	Column string `msgpack:"column,omitempty" json:"column,omitempty"`
	Nth    string `msgpack:"nth,omitempty" json:"nth,omitempty"`
	// Value is the text to type, the option to choose, the key to press, the path to upload, or where to scroll.
	Value string `msgpack:"value,omitempty" json:"value,omitempty"`
	Ms    int    `msgpack:"ms,omitempty" json:"ms,omitzero"`
	// Old is the part of a field's text that typing replaces.
	Old string `msgpack:"old,omitempty" json:"old,omitempty"`
	// To is the ref or the name of a drag's target.
	To string `msgpack:"to,omitempty" json:"to,omitempty"`
	// At and ToAt are points, in CSS pixels from the corner of the element and of the target.
	At   *[2]int `msgpack:"at,omitempty" json:"at,omitzero"`
	ToAt *[2]int `msgpack:"toAt,omitempty" json:"toAt,omitzero"`
	// Answer is for the box that the step opens: a prompt's text, or "cancel".
	Answer string `msgpack:"answer,omitempty" json:"answer,omitempty"`
}

// NamesElement is false of a step that works at the focus, or on the whole page.
func (s Step) NamesElement() bool { return s.Ref+s.Selector+s.Role+s.Name != "" }

// The parts of steps. A step may have each of its own once.
const (
	PartOpen   = "open"   // before choose: clicks the element, to show its options
	PartFilter = "filter" // before choose: types the step's value into the element
	PartRead   = "read"   // after type: gives the field's Text
)

// StepProblem is the message of an error that says, by its reason alone, why a step could not be taken.
const StepProblem = "the step could not be taken"
