package files

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// isBusy reports whether err may mean only that another process has the file open. Windows can neither replace
// a file while it is being read, be it by a virus scanner, nor open one while it is being replaced.
func isBusy(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
}

// giveWay lets a save that is under way go first. Readers that overlap would otherwise keep it waiting for ever.
func giveWay(scratch string) {
	const longest = 250 * time.Millisecond
	for started := time.Now(); time.Since(started) < longest; time.Sleep(busyRetry) {
		info, err := os.Stat(scratch)
		if err != nil || time.Since(info.ModTime()) > busyTimeout { // an old one is a crash's
			return
		}
	}
}

// markAsFromTheWeb does as browsers do, so that Office opens the file in Protected View. The mark is a named
// stream, which not every file system has.
func markAsFromTheWeb(file *os.File) {
	var features uint32
	err := windows.GetVolumeInformationByHandle(windows.Handle(file.Fd()), nil, 0, nil, nil, &features, nil, 0)
	if err == nil && features&windows.FILE_NAMED_STREAMS != 0 {
		_ = os.WriteFile(file.Name()+":Zone.Identifier", []byte("[ZoneTransfer]\r\nZoneId=3\r\n"), 0o600)
	}
}
