package command

import (
	"strings"
	"time"

	"github.com/sendonce/sendonce/internal/installation"
	"github.com/sendonce/sendonce/internal/monitor/alarm"
	"github.com/sendonce/sendonce/internal/report"
	"github.com/sendonce/sendonce/internal/rivertable"
	"github.com/sendonce/sendonce/notice"
)

func (s statusReport) print(p *page) {
	if s.Waiting != nil {
		p.row("Waiting", number(*s.Waiting))
	} else {
		p.row("Waiting", "at least "+number(s.Counts[notice.Pending]))
	}
	if s.OutboxError != "" {
		p.row("Outbox", "cannot be read: "+s.OutboxError)
	} else if s.Outbox != nil {
		p.row("Outbox", outboxWords(*s.Outbox))
	}
	s.printUntold(p)
	s.printSending(p)
	s.printLacks(p)
	s.printMail(p)
	s.printReplies(p)
	s.printShopify(p)
	s.printCost(p)
	p.row("Reconciler", "last seen "+age(s.Now, s.ReconciledAt)+" ago")
	s.printTrouble(p, "Webhooks", "failed", s.Webhooks)
	for _, route := range s.Routes {
		s.printTrouble(p, "Callbacks", "refused"+s.onRoute(route.Name), route.Callbacks)
	}
	s.printRoutes(p)
	p.row()
	for _, state := range notice.States() {
		p.row(string(state), strings.TrimSpace(number(s.Counts[state])+"  "+s.remark(state)))
	}
	if s.UnreadableJobs > 0 {
		p.row()
		p.row(counted(s.UnreadableJobs, "unreadable job") + ", kept and read again at the next start:")
		for _, job := range s.Unreadable {
			p.row("  job "+number(job.JobID), job.Problem)
		}
	}
	printAlarms(p, "ALARM", s.Alarms)
	printAlarms(p, "WARNING", s.Warnings)
}

func (s statusReport) printUntold(p *page) {
	if failures := alarm.Failures(s.Failures); len(failures) > 0 {
		kinds := failures.String()
		if failures.Customers() < failures.Total() {
			kinds = counted(int(failures.Total()), "notice") + ": " + kinds
		}
		p.row("Not told", number(failures.Customers())+" in the last day, and not resent ("+kinds+")")
	}
}

func (s statusReport) printSending(p *page) {
	if s.Home.Halt != "" {
		p.row("Sending", s.Home.Why())
	}
	if due := s.Home.Due(); due != "" {
		p.row("", due)
	}
	if pause, found := s.WholePause(); found {
		p.row("Sending", "paused for "+age(s.Now, pause.Since)+pause.Byline()+"; `sendonce resume` starts it again")
	}
	for _, pause := range s.Pauses {
		kind := string(pause.Kind)
		p.row("Sending", kind+" "+pause.Name+" paused for "+age(s.Now, pause.Since)+pause.Byline()+"; `sendonce resume --"+kind+" "+pause.Name+"` starts it again")
	}
	for _, hold := range s.Holds {
		p.row("Sending", "held for "+age(s.Now, hold.Since)+s.onRoute(hold.Route)+": "+hold.Cause)
	}
	for _, held := range s.Held {
		p.row("Sending", counted(held.Count, "notice")+" held: "+held.Cause)
	}
	for _, route := range s.Routes {
		if route.Trouble != "" && route.Health == report.RouteWell && len(s.Held) == 0 {
			p.row("Sending", "the latest try failed"+s.onRoute(route.Name)+": "+route.Trouble)
		}
	}
	if s.Stopped {
		p.row("Service", "not running, or only taking notices; `sendonce serve` sends them")
	}
	if s.Home.Halt == "" && s.PausedAt == nil && len(s.Pauses)+len(s.Holds)+len(s.Held) == 0 {
		p.row("Sending", "not paused or held")
	}
	for _, brand := range s.Brands {
		if volume := brand.Volume; volume.Limit > 0 {
			words := number(volume.Sent) + " of " + number(volume.Limit) + " sent in the last 24 hours" + s.forBrand(brand.Name)
			if volume.AtLimit() {
				words += ", so notices wait"
			}
			p.row("Daily limit", words)
		}
	}
	for _, queue := range s.PausedQueues {
		if queue.Name != rivertable.SendQueue {
			p.row("Queue", queue.Name+" paused for "+age(s.Now, queue.Since)+"; River UI can resume it")
		}
	}
}

// shownLacks keeps the page short when many names are mistyped.
const shownLacks = 5

func (s statusReport) printLacks(p *page) {
	for _, lack := range s.Lacks[:min(len(s.Lacks), shownLacks)] {
		p.row("Unconfigured", counted(lack.Count, "notice")+": "+lack.Words())
	}
	if more := len(s.Lacks) - shownLacks; more > 0 {
		p.row("Unconfigured", "and "+number(more)+" more, which --json lists")
	}
}

func (s statusReport) printMail(p *page) {
	mail := s.Mail
	if sent, pending, unconfirmed := mail.LastDay[notice.Accepted], mail.Open[notice.Pending], mail.Open[notice.Unconfirmed]; sent+pending+unconfirmed > 0 {
		p.row("Mail", number(sent)+" sent in the last day, "+number(pending)+" pending, "+number(unconfirmed)+" unconfirmed")
	}
	if mail.Hold != nil {
		p.row("Mail", "held for "+age(s.Now, mail.Hold.Since)+": "+mail.Hold.Cause)
	}
	for _, held := range []report.MailWait{mail.Refused, mail.Deferred} {
		if held.Count > 0 {
			p.row("Mail", counted(held.Count, "mail")+" held: "+held.Cause)
		}
	}
}

func (s statusReport) printReplies(p *page) {
	if day := s.Replies.LastDay; day.Total() > 0 {
		p.row("Replies", number(day.Total())+" in the last day ("+number(day.Stop)+" STOP, "+number(day.Start)+" START)")
	}
	if s.Replies.UnreadSenders > 0 {
		p.row("Replies", "the gateway's log could not be read for "+counted(s.Replies.UnreadSenders, "sender"))
	}
}

func (s statusReport) printShopify(p *page) {
	for _, skip := range s.ShopifySkips {
		latest := "the last " + age(s.Now, skip.LastAt) + " ago"
		if skip.LastOrder != "" {
			latest += ", order " + skip.LastOrder
		}
		p.row("Shopify", number(skip.Count)+" skipped"+s.forBrand(skip.Brand)+": "+skip.Cause.Words()+" ("+latest+")")
	}
	for _, brand := range s.Brands {
		s.printTrouble(p, "Shopify", "refused"+s.forBrand(brand.Name), brand.Shopify)
	}
}

func (s statusReport) printCost(p *page) {
	for _, cost := range s.CostToday {
		p.row("Cost", cost.Price+" "+cost.Currency+" today"+s.forBrand(cost.Brand))
	}
	if s.Unpriced > 0 {
		p.row("Cost", "not known yet for "+counted(s.Unpriced, "text")+" of today and yesterday")
	}
}

func (s statusReport) forBrand(name string) string {
	if !s.Routed() {
		return ""
	}
	return " for the brand " + name
}

func (s statusReport) onRoute(name string) string {
	if !s.Routed() {
		return ""
	}
	return " on the route " + name
}

func (s statusReport) printRoutes(p *page) {
	if !s.Routed() {
		return
	}
	p.row()
	p.row("ROUTE", "HEALTH", "IN DOUBT", "BRANDS")
	for _, route := range s.Routes {
		health := string(route.Health)
		if route.Trouble != "" && route.Health == report.RouteWell {
			health = "failing"
		}
		if route.Spared {
			health += ", with a spare"
		} else if len(route.Brands) == 0 {
			health = "no brand lists it"
		}
		p.row(route.Name, health, number(route.InDoubt), strings.Join(route.Brands, ", "))
	}
	p.row()
	p.row("BRAND", "PENDING", "DUE", "SENT IN THE LAST DAY", "NOT TOLD")
	for _, brand := range s.Brands {
		p.row(brand.Name, number(brand.Open[notice.Pending]), number(brand.Due),
			number(brand.LastDay[notice.Accepted]+brand.LastDay[notice.Delivered]), number(alarm.Failures(brand.Failures).Customers()))
	}
}

func (s statusReport) printTrouble(p *page, channel, verb string, trouble installation.Trouble) {
	if trouble.Failures > 0 {
		p.row(channel, number(trouble.Failures)+" "+verb+" in a row, for "+age(s.Now, trouble.Since)+": "+trouble.Cause)
	}
}

func printAlarms(p *page, label string, alarms []alarm.Alarm) {
	for _, a := range alarms {
		p.row()
		p.row(label + " " + a.Name + ": " + a.Summary)
		for _, selection := range a.Notices {
			if len(selection.IDs) > 0 {
				p.row("  Notices: " + strings.Join(selection.IDs, ", "))
			}
		}
		p.row("  Next: " + a.Next)
	}
}

func (s statusReport) remark(state notice.State) string {
	var parts []string
	oldest := func(since *time.Time) {
		if since != nil {
			parts = append(parts, "oldest "+age(s.Now, *since))
		}
	}
	switch {
	case s.Counts[state] == 0:
	case state == notice.Pending:
		parts = append(parts, number(s.Due)+" due")
		oldest(s.OldestPending)
	case state == notice.Sending:
		oldest(s.OldestSending)
	case state == notice.Unconfirmed:
		if oldest(s.OldestUnconfirmed); s.OldestUnconfirmed != nil {
			parts = append(parts, s.OldestUnconfirmedID)
		}
		if mails := s.Mail.Open[notice.Unconfirmed]; mails > 0 {
			parts = append(parts, number(mails)+" by email")
		}
	case state == notice.NotSent:
		for _, reason := range notice.NotSentReasons() {
			if count := s.NotSent[reason]; count > 0 {
				parts = append(parts, number(count)+" "+string(reason))
			}
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
