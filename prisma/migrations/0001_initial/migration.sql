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

-- CreateIndex
CREATE UNIQUE INDEX "clusters_identity_key" ON "clusters"("identity");
