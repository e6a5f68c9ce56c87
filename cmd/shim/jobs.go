package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"airlock/host/inspect"
	"airlock/host/settings"
)

func (c *cli) jobs() *cobra.Command {
	return &cobra.Command{
		Use: "jobs [JOB]", Short: "List the jobs that wrote, or one job's writes", Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, words []string) error {
			home, err := settings.Home()
			if err != nil {
				return err
			}
			if len(words) == 0 {
				return c.listJobs(home)
			}
			job, err := inspect.ReadJob(home, words[0])
			if err != nil {
				return err
			}
			lines := []string{jobLine(job)}
			for _, write := range job.Writes {
				lines = append(lines, fmt.Sprintf("%-8s  %s", write.Outcome, write.Key))
			}
			return c.print(strings.Join(lines, "\n"), job)
		},
	}
}

func (c *cli) listJobs(home string) error {
	jobs, problems := inspect.ReadJobs(home)
	for _, problem := range problems {
		fmt.Fprintln(os.Stderr, escapeControls(problem.Error()))
	}
	var lines []string
	for _, job := range jobs {
		lines = append(lines, jobLine(job))
	}
	text := cmp.Or(strings.Join(lines, "\n"), "No job has written anything.")
	return c.print(text, map[string]any{"jobs": append([]*inspect.Job{}, jobs...)})
}

func jobLine(job *inspect.Job) string {
	return strings.Join([]string{job.ID, job.Started.Local().Format(time.DateTime), job.Site, job.Summary()}, "  ")
}
