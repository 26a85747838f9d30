package console

import (
	"github.com/shopspring/decimal"

	"github.com/sendonce/sendonce/notice"
)

// dayChart has a bar for each day, and is laid out like chart.
type dayChart struct {
	Name        string
	Top, Middle string
	Bars        []bar
}

// dayLabels is how many dates fit beneath a chart on a phone.
const dayLabels = 4

func dayBar(days []costDay, i int) bar {
	b := slotBar(i, len(days))
	if every := (len(days) + dayLabels - 1) / dayLabels; i%every == every/2 {
		b.Label = days[i].Day.Format("2 Jan")
	}
	b.Title = days[i].Day.Format("2 Jan") + ": "
	return b
}

// costChart is of one currency. A dot marks a day whose cost is not all known.
func costChart(days []costDay, currency string) dayChart {
	const scale = 6 // The grid is rounded in millionths.
	var dearest decimal.Decimal
	for _, day := range days {
		dearest = decimal.Max(dearest, day.prices[currency])
	}
	middle := decimal.New(roundUp((dearest.Shift(scale).Ceil().IntPart()+1)/2), -scale)
	top := middle.Add(middle)
	chart := dayChart{Name: "Cost in " + currency, Top: top.String(), Middle: middle.String()}
	for i, day := range days {
		b := dayBar(days, i)
		price, priced := day.prices[currency]
		if priced {
			height := max(100*percent(price.Div(top).InexactFloat64()), thinnestBlock)
			b.Blocks, b.Title = []block{{Class: "cost", Y: 100 - height, Height: height}}, b.Title+money(price)+" "+currency
		} else {
			b.Title += "no price in " + currency
		}
		if b.Marked = day.Unpriced > 0; b.Marked {
			b.Title += ", and " + plural(day.Unpriced, "text", "texts") + " unpriced"
		}
		chart.Bars = append(chart.Bars, b)
	}
	return chart
}

func deliveryChart(days []costDay) dayChart {
	chart := dayChart{Name: "Share delivered", Top: "100%", Middle: "50%"}
	for i, day := range days {
		b, y := dayBar(days, i), percent(100)
		for _, part := range []share{
			{notice.Delivered, day.Delivered}, {notice.Accepted, day.Texts - day.Delivered - day.Undelivered}, {notice.Undelivered, day.Undelivered},
		} {
			if part.Count > 0 {
				height := max(100*percent(part.Count)/percent(day.Texts), thinnestBlock)
				y -= height
				b.Blocks = append(b.Blocks, block{string(part.State), y, height})
			}
		}
		b.Title += day.Share() + " of " + plural(day.Texts, "text", "texts") + " delivered, " + number(day.Undelivered) + " undelivered"
		chart.Bars = append(chart.Bars, b)
	}
	return chart
}
