use medladder_hub::HubError;

use crate::{MODEL, Site, WEIGHTS, get_weights};

#[tokio::test]
async fn a_rate_limit_is_waited_out_in_a_lookup_and_in_a_download() {
    let site = Site::new().await;
    site.server.set_rate_limit(1, 0);
    let snapshot = site.hub().model(MODEL, None).await.unwrap();
    assert_eq!(site.server.get_rate_limited_count(), 0);
    site.server.set_rate_limit(3, 0);
    snapshot.download(&WEIGHTS, &|_, _| {}).await.unwrap();
    assert_eq!(site.server.downloads(), WEIGHTS);
}

#[tokio::test]
async fn the_wait_and_the_retries_are_bounded() {
    let site = Site::new().await;
    for (reset_seconds, expected_request_count) in [(3600, 1), (0, 6)] {
        site.server.set_rate_limit(100, reset_seconds);
        let error = get_weights(&site.hub()).await.err().unwrap();
        let advice = format!("Try again in {} s", reset_seconds + 1);
        assert!(
            error.is_transient() && error.to_string().contains(&advice),
            "{error}"
        );
        assert_eq!(
            site.server.get_rate_limited_count(),
            100 - expected_request_count
        );
    }
}

#[tokio::test]
async fn a_cached_repository_does_not_wait_for_a_rate_limit() {
    let site = Site::new().await;
    get_weights(&site.hub()).await.unwrap();
    site.server.set_rate_limit(100, 0);
    get_weights(&site.hub()).await.unwrap();
    assert_eq!(site.server.get_rate_limited_count(), 99);
}

#[tokio::test]
async fn an_expired_token_only_blocks_a_gated_repository() {
    let site = Site::new().await;
    site.server.expire_token("hf_expired");
    let hub = site.hub_with(&[("HF_TOKEN", "hf_expired")]);
    let snapshot = get_weights(&hub).await.unwrap();

    site.server.require_token("hf_valid");
    let error = snapshot
        .download(&["config.json"], &|_, _| {})
        .await
        .unwrap_err();
    assert!(matches!(error, HubError::TokenRejected { .. }) && !error.is_transient());
    assert!(!error.to_string().contains("hf_expired"));
}
