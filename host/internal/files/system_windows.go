package files

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// isBusy reports whether err may mean only that another process has the file open. Windows can neither replace
// a file while it is being read, be it by a virus scanner, nor open one while it is being replaced.
func isBusy(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
}

// markAsFromTheWeb does as browsers do, so that Office opens the file in Protected View. Only NTFS keeps the mark.
func markAsFromTheWeb(path string) {
	_ = os.WriteFile(path+":Zone.Identifier", []byte("[ZoneTransfer]\r\nZoneId=3\r\n"), 0o600)
}
