-- CreateTable
CREATE TABLE "receiver_digests" (
    "cluster_id" INTEGER NOT NULL,
    "receiver" TEXT NOT NULL,
    "schedule" TEXT NOT NULL,
    "due_after" TIMESTAMP(3) NOT NULL,
    "sent_at" TIMESTAMP(3),
    "error" TEXT,

    CONSTRAINT "receiver_digests_pkey" PRIMARY KEY ("cluster_id","receiver")
);
