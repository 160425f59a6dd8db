CREATE TABLE `push_keys` (
	`id` integer PRIMARY KEY NOT NULL,
	`publicKey` text NOT NULL,
	`sealedPrivateKey` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `push_subscriptions` (
	`session` text PRIMARY KEY NOT NULL,
	`endpoint` text NOT NULL,
	`p256dh` text NOT NULL,
	`auth` text NOT NULL,
	`language` text NOT NULL,
	`origin` text NOT NULL,
	`renewedAt` integer NOT NULL,
	FOREIGN KEY (`session`) REFERENCES `credentials`(`hash`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `push_subscriptions_endpoint_unique` ON `push_subscriptions` (`endpoint`);