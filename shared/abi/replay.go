package abi

// The commands of a call that replays.
const (
	// CommandApprove takes Requests: every write of the call, which are put to the user in one question.
	CommandApprove = "approve"
	// CommandReplay takes Request, and gives Answer.
	CommandReplay = "replay"
	// CommandReplayAll takes Requests, at most MaxBatch reads, and sends four at a time. It gives the Answers
	// to the first of them, in order: all, unless one failed or they grew large. If the first fails, so does it.
	CommandReplayAll = "replay_all"
	// CommandDraft takes a Request that has Form or Record, and works out what it would send, which counts as a
	// request. It gives an Answer only if the record could not be read.
	CommandDraft = "draft"
	// CommandReadForms runs the page at URL, which counts as a request, and gives Answer and Forms.
	CommandReadForms = "read_forms"
	// CommandSave takes Data and More, and gives File after the last part. The caller chose the file's type.
	CommandSave = "save"
)

// MaxBatch bounds the requests of one replay_all.
const MaxBatch = 100

// Form is an HTML form of a running or a fetched page.
type Form struct {
	// ID names it in a [Submission], during this call.
	ID int `msgpack:"id" json:"-"`
	// Page is the URL of its document, which may be a frame or a popup.
	Page string `msgpack:"page,omitempty" json:"page"`
	// Method is GET or POST. Action is a whole URL.
	Method   string    `msgpack:"method" json:"method"`
	Action   string    `msgpack:"action" json:"action"`
	Enctype  string    `msgpack:"enctype,omitempty" json:"enctype"`
	Controls []Control `msgpack:"controls,omitempty" json:"controls"`
}

// Control is a named field or a submit button of a [Form].
type Control struct {
	Name string `msgpack:"name,omitempty" json:"name"`
	// Type is the input's type, "select", "textarea" or "submit".
	Type  string `msgpack:"type" json:"type"`
	Label string `msgpack:"label,omitempty" json:"label"`
	// Value is empty for a select, a password and a token, and except in read_forms for what a person types.
	Value    string   `msgpack:"value,omitempty" json:"value" mask:"long"`
	Options  []Option `msgpack:"options,omitempty" json:"options"`
	Checked  bool     `msgpack:"checked,omitempty" json:"checked"`
	Multiple bool     `msgpack:"multiple,omitempty" json:"multiple"`
	Required bool     `msgpack:"required,omitempty" json:"required"`
	// Locked says that a person could not change it: it is disabled, read-only or a token.
	Locked bool `msgpack:"locked,omitempty" json:"locked"`
	// Token marks a hidden field whose value the host keeps, and fills in at replay.
	Token bool `msgpack:"token,omitempty" json:"-"`
	// Action is where a submit button sends the form, if not to the form's own.
	Action string `msgpack:"action,omitempty" json:"action"`
}

// Option is one choice of a select.
type Option struct {
	Value    string `msgpack:"value" json:"value"`
	Label    string `msgpack:"label,omitempty" json:"label"`
	Selected bool   `msgpack:"selected,omitempty" json:"selected"`
	Disabled bool   `msgpack:"disabled,omitempty" json:"disabled"`
}

// Submission fills a [Form] in as a person would. All that it does not name stays as it is.
type Submission struct {
	Form    int      `msgpack:"form"`
	Changes []Change `msgpack:"changes,omitempty"`
	// Submitter is the button to press, counting Controls from 1; zero for none.
	Submitter int `msgpack:"submitter,omitempty"`
}

// Change sets one control.
type Change struct {
	// Control counts the form's Controls from 1.
	Control int `msgpack:"control" json:"control"`
	// Values has a field's new text, or the values of a select's chosen options.
	Values []string `msgpack:"values,omitempty" json:"values"`
	// Checked is for a checkbox or a radio button.
	Checked bool `msgpack:"checked,omitempty" json:"checked"`
	// Edit stands in place of Values.
	Edit *Edit `msgpack:"edit,omitempty" json:"-"`
}

// Edit replaces the one place where a field's present text has Old.
type Edit struct {
	// Field is the path of a [Record]'s member, with dots.
	Field string `msgpack:"field,omitempty"`
	Old   string `msgpack:"old"`
	New   string `msgpack:"new"`
}

// Record has the host read a JSON record, and lay a request's body over it.
type Record struct {
	// URL is the request's own or, for a PUT whose body has an id, that with the id added to its path.
	URL   string `msgpack:"url"`
	Edits []Edit `msgpack:"edits,omitempty"`
}

// Stored counts an edit's fields by the value that the record has afterwards: the new one, the old one, or another.
type Stored struct {
	New   int `msgpack:"new,omitempty"`
	Old   int `msgpack:"old,omitempty"`
	Other int `msgpack:"other,omitempty"`
}

// SavedFile is a file that the host has written into the download folder.
type SavedFile struct {
	Path        string `msgpack:"path" json:"path"`
	Bytes       int64  `msgpack:"bytes" json:"bytes"`
	SHA256      string `msgpack:"sha256" json:"sha256"`
	ContentType string `msgpack:"contentType,omitempty" json:"contentType"`
}
