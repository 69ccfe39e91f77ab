-- CreateTable
CREATE TABLE "alerts" (
    "cluster_id" INTEGER NOT NULL,
    "id" TEXT NOT NULL,
    "finding" TEXT NOT NULL,
    "rule" TEXT NOT NULL,
    "severity" TEXT NOT NULL,
    "namespace" TEXT,
    "workload" TEXT,
    "started_at" TIMESTAMP(3) NOT NULL,
    "fired_at" TIMESTAMP(3),
    "resolved_at" TIMESTAMP(3),
    "record" TEXT NOT NULL,

    CONSTRAINT "alerts_pkey" PRIMARY KEY ("cluster_id","id")
);

-- CreateTable
CREATE TABLE "deliveries" (
    "id" TEXT NOT NULL,
    "cluster_id" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "receiver" TEXT NOT NULL,
    "receiver_type" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "alert_ids" TEXT[],
    "body" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "attempts" INTEGER NOT NULL,
    "error" TEXT,
    "created_at" TIMESTAMP(3) NOT NULL,
    "last_attempt_at" TIMESTAMP(3),

    CONSTRAINT "deliveries_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "silences" (
    "id" TEXT NOT NULL,
    "cluster_id" INTEGER NOT NULL,
    "match" TEXT NOT NULL,
    "comment" TEXT NOT NULL,
    "created_by" TEXT,
    "starts_at" TIMESTAMP(3) NOT NULL,
    "ends_at" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "silences_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "exposure_spans" (
    "cluster_id" INTEGER NOT NULL,
    "workload" TEXT NOT NULL,
    "risk" TEXT NOT NULL,
    "started_at" TIMESTAMP(3) NOT NULL,
    "ended_at" TIMESTAMP(3),

    CONSTRAINT "exposure_spans_pkey" PRIMARY KEY ("cluster_id","workload","started_at")
);

-- CreateTable
CREATE TABLE "observed_spans" (
    "cluster_id" INTEGER NOT NULL,
    "started_at" TIMESTAMP(3) NOT NULL,
    "through" TIMESTAMP(3) NOT NULL,
    "known_from" TIMESTAMP(3),

    CONSTRAINT "observed_spans_pkey" PRIMARY KEY ("cluster_id","started_at")
);

-- CreateTable
CREATE TABLE "clusters" (
    "id" SERIAL NOT NULL,
    "identity" TEXT NOT NULL,
    "name" TEXT NOT NULL,

    CONSTRAINT "clusters_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "leases" (
    "cluster_id" INTEGER NOT NULL,
    "epoch" INTEGER NOT NULL,
    "holder_key" INTEGER NOT NULL,
    "public_url" TEXT,
    "expires_at" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "leases_pkey" PRIMARY KEY ("cluster_id")
);

-- CreateTable
CREATE TABLE "histories" (
    "cluster_id" INTEGER NOT NULL,
    "pruned_seq" BIGINT NOT NULL,
    "last_seq" BIGINT NOT NULL,
    "last_time" TIMESTAMP(3) NOT NULL,
    "kept_from" TIMESTAMP(3) NOT NULL,
    "recorded_through" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "histories_pkey" PRIMARY KEY ("cluster_id")
);

-- CreateTable
CREATE TABLE "log_blocks" (
    "cluster_id" INTEGER NOT NULL,
    "format" INTEGER NOT NULL,
    "first_seq" BIGINT NOT NULL,
    "first_time" TIMESTAMP(3) NOT NULL,
    "last_time" TIMESTAMP(3) NOT NULL,
    "size_bytes" INTEGER NOT NULL,
    "change_seconds" INTEGER[],
    "payload" BYTEA NOT NULL,

    CONSTRAINT "log_blocks_pkey" PRIMARY KEY ("cluster_id","first_seq")
);

-- CreateTable
CREATE TABLE "log_topics" (
    "topic" BIGINT NOT NULL,
    "cluster_id" INTEGER NOT NULL,
    "page" INTEGER NOT NULL,

    CONSTRAINT "log_topics_pkey" PRIMARY KEY ("topic","cluster_id","page")
);

-- CreateTable
CREATE TABLE "checkpoints" (
    "cluster_id" INTEGER NOT NULL,
    "seq" BIGINT NOT NULL,
    "time" TIMESTAMP(3) NOT NULL,
    "objects" INTEGER NOT NULL,
    "chunks" INTEGER NOT NULL,
    "size_bytes" BIGINT NOT NULL,

    CONSTRAINT "checkpoints_pkey" PRIMARY KEY ("cluster_id","seq")
);

-- CreateTable
CREATE TABLE "checkpoint_chunks" (
    "cluster_id" INTEGER NOT NULL,
    "seq" BIGINT NOT NULL,
    "index" INTEGER NOT NULL,
    "format" INTEGER NOT NULL,
    "payload" BYTEA NOT NULL,

    CONSTRAINT "checkpoint_chunks_pkey" PRIMARY KEY ("cluster_id","seq","index")
);

-- CreateTable
CREATE TABLE "gaps" (
    "cluster_id" INTEGER NOT NULL,
    "seq" BIGINT NOT NULL,
    "started_at" TIMESTAMP(3) NOT NULL,
    "ended_at" TIMESTAMP(3),
    "reason" TEXT NOT NULL,

    CONSTRAINT "gaps_pkey" PRIMARY KEY ("cluster_id","seq")
);

-- CreateTable
CREATE TABLE "rollups" (
    "cluster_id" INTEGER NOT NULL,
    "series" TEXT NOT NULL,
    "hours" SMALLINT NOT NULL,
    "start" TIMESTAMP(3) NOT NULL,
    "subject" TEXT NOT NULL,
    "data" BYTEA NOT NULL,

    CONSTRAINT "rollups_pkey" PRIMARY KEY ("cluster_id","series","hours","start","subject")
);

-- CreateIndex
CREATE INDEX "alerts_cluster_id_resolved_at_idx" ON "alerts"("cluster_id", "resolved_at");

-- CreateIndex
CREATE INDEX "alerts_cluster_id_fired_at_idx" ON "alerts"("cluster_id", "fired_at");

-- CreateIndex
CREATE INDEX "deliveries_cluster_id_position_idx" ON "deliveries"("cluster_id", "position");

-- CreateIndex
CREATE INDEX "deliveries_cluster_id_receiver_state_position_idx" ON "deliveries"("cluster_id", "receiver", "state", "position");

-- CreateIndex
CREATE INDEX "silences_cluster_id_ends_at_idx" ON "silences"("cluster_id", "ends_at");

-- CreateIndex
CREATE INDEX "exposure_spans_cluster_id_ended_at_idx" ON "exposure_spans"("cluster_id", "ended_at");

-- CreateIndex
CREATE UNIQUE INDEX "clusters_identity_key" ON "clusters"("identity");

-- CreateIndex
CREATE INDEX "log_blocks_cluster_id_first_time_first_seq_idx" ON "log_blocks"("cluster_id", "first_time", "first_seq");
