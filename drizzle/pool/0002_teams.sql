CREATE TABLE `departures` (
	`team` text NOT NULL,
	`runner` text NOT NULL,
	`builds` text NOT NULL,
	PRIMARY KEY(`runner`, `team`)
);
--> statement-breakpoint
CREATE TABLE `grants` (
	`team` text PRIMARY KEY NOT NULL,
	`turn` integer NOT NULL
);
